import { Typography } from '@mantine/core';
import type { Element, ElementContent, Root, RootContent } from 'hast';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { isCheapToParse } from './markdown-bounds.ts';
import classes from './Markdown.module.css';
import { Plain } from './Plain.tsx';
import { HIDDEN_MARK, piecesOf, Visible } from './Visible.tsx';

function marked(node: RootContent): RootContent[] {
  if (node.type === 'element') markHidden(node);
  if (!('value' in node)) return [node];
  return piecesOf(node.value).map(({ text, isMark }): ElementContent => {
    const piece = { type: 'text', value: text } as const;
    return isMark
      ? { type: 'element', tagName: 'span', properties: { className: [HIDDEN_MARK] }, children: [piece] }
      : piece;
  });
}

/** Also turns raw HTML into text. */
function markHidden(parent: Root | Element): void {
  parent.children = parent.children.flatMap(marked);
}

const Heading = ({ children }: { children?: ReactNode }): ReactNode => (
  <p className={classes.heading}>{children}</p>
);

const components: Components = {
  // Its headings may not pass for those of the page.
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
  a: ({ href = '', children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ alt, src }) => (
    <code>
      <Visible>{`[image: ${[alt, src].filter(Boolean).join(', ')}]`}</Visible>
    </code>
  ),
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

/** Untrusted Markdown. HTML in it stays text, no image is loaded, and what would freeze the page is shown as written. */
export const Markdown = memo(function Markdown({ children }: { children: string }): ReactNode {
  if (!isCheapToParse(children)) return <Plain>{children}</Plain>;
  return (
    <Typography className={classes.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={[() => markHidden]} components={components}>
        {children}
      </ReactMarkdown>
    </Typography>
  );
});
