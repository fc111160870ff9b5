import { digestOf } from '../digest.ts';
import { MODULE_EXTENSION, outlineModule, resolveFile, splitCall } from '../modules.ts';
import type { CallStep } from '../plan.ts';
import { positionIn, quote } from '../problems.ts';
import { advise } from '../suggest.ts';
import type { WrittenAs } from './format.ts';
import type { Build, Scope } from './scope.ts';
import type { Site } from './site.ts';
import { missingFile } from './sources.ts';
import type { Work } from './tasks.ts';
import { compileValue } from './templates.ts';

export function compileCall(step: WrittenAs<'call'>, scope: Scope, site: Site): Work<CallStep> {
  const { path, name } = splitCall(step.call);
  const module = resolveFile(site.file, path);
  if (!MODULE_EXTENSION.test(path) || name === '') {
    site
      .at('call')
      .report(`${quote(step.call)} names no function. Write \`./file.mjs#name\`; .js and .ts work too.`);
  } else {
    includeModule(module, scope.build, site.at('call'));
    checkExport(module, name, scope.build, site.at('call'));
  }
  const input = compileValue(step.with === undefined ? {} : step.with, scope, site.at('with'));
  return { kind: 'call', module, export: name, with: input };
}

/** Puts a module and all that it imports into the plan. */
function includeModule(entry: string, build: Build, site: Site): void {
  if (build.moduleDigests.has(entry)) return;
  const sources = new Map<string, string>();
  const files = new Set([entry]);
  for (const file of files) {
    const source = build.sources.text(file);
    if (source === undefined) {
      site.report(missingFile(file));
      continue;
    }
    build.sources.spend(source.length, site);
    sources.set(file, source);
    build.modules.set(file, source);
    const { imports, faultAt } = outlineModule(file, source);
    if (faultAt !== undefined) {
      site
        .inFile(file)
        .report('The module has a syntax error. Check its brackets and quotes.', positionIn(source, faultAt));
    }
    for (const { path, optional } of imports) {
      const imported = resolveFile(file, path);
      if (!optional || build.sources.text(imported) !== undefined) files.add(imported);
    }
  }
  build.moduleDigests.set(entry, digestOf(Object.fromEntries(sources)));
}

function checkExport(module: string, name: string, build: Build, site: Site): void {
  const { exports } = outlineModule(module, build.modules.get(module) ?? '');
  if (!exports || exports.includes(name)) return;
  const remedy = advise(name, exports, 'Name one of its exports after `#`.');
  site.report(`${quote(module)} does not export ${quote(name)}. ${remedy}`);
}
