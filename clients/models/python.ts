// Pydantic models from datamodel-code-generator, and the result of each query.

import { readModels, type Models } from './schema.ts';
import { CLIENTS, NOTICE, pipe } from './tools.ts';

const GENERATOR = `--input-file-type jsonschema --output-model-type pydantic_v2.BaseModel
  --target-python-version 3.11 --base-class praxis_engine._model.Model --skip-root-model
  --snake-case-field --no-alias --enum-field-as-literal all --use-one-literal-as-default
  --use-type-alias --disable-timestamp --formatters builtin`.split(/\s+/);

function tidy(source: string): string {
  const ruff = (args: string[], input: string): string =>
    pipe('', [`${CLIENTS}.venv/bin/ruff`, ...args, '--stdin-filename', 'models.py'], input);
  return ruff(['format'], ruff(['check', '--fix-only', '--quiet'], source));
}

function unions({ commands, queries }: Models): string {
  const union = (variants: { name: string }[]): string => variants.map(({ name }) => name).join(' | ');
  return `
Command = (${union(commands)})
Query = (${union(queries)})
PagedQuery = (${union(queries.filter(({ paged }) => paged))})
`;
}

function overloads({ queries }: Models): string {
  const method = (name: string, list: Models['queries'], wrap: (result: string) => string): string =>
    list
      .map(
        (query) => `
    @overload
    def ${name}(self, query: m.${query.name}) -> ${wrap(`m.${query.result}`)}: ...`,
      )
      .join('');
  const paged = queries.filter((query) => query.paged);
  return `# ${NOTICE}

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, overload

from . import models as m
from ._model import Model

RESULTS: dict[str, type[Model]] = {${queries.map(({ tag, result }) => `"${tag}": m.${result},`).join('')}}

class TypedQueries(ABC):
    @abstractmethod
    def _answer(self, query: m.Query) -> Any: ...

    @abstractmethod
    def _pages(self, query: m.PagedQuery) -> Iterator[Any]: ...
${method('query', queries, (result) => result)}
    def query(self, query: m.Query) -> Any:
        """Answers any query, with the result of its type."""
        return self._answer(query)
${method('pages', paged, (result) => `Iterator[${result}]`)}
    def pages(self, query: m.PagedQuery) -> Iterator[Any]:
        """Every page of a query's result. A page may be empty and still have a next one."""
        return self._pages(query)
`;
}

export function pythonFiles(): Record<string, string> {
  pipe('', ['python3', 'make_venv.py']);
  const models = readModels({ type: 'string', format: 'password' });
  const generator = [`${CLIENTS}.venv/bin/datamodel-codegen`, ...GENERATOR];
  const schema = JSON.stringify({ definitions: models.definitions });
  const classes = pipe('', [...generator, '--custom-file-header', `# ${NOTICE}`], schema);
  return {
    'python/src/praxis_engine/models.py': tidy(classes + unions(models)),
    'python/src/praxis_engine/_queries.py': tidy(overloads(models)),
  };
}
