import { Button, createTheme, Input, Modal, Paper, Table, type CSSVariablesResolver } from '@mantine/core';

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  fontFamilyMonospace: "ui-monospace, 'SF Mono', 'Cascadia Mono', Menlo, 'DejaVu Sans Mono', monospace",
  primaryColor: 'brand',
  primaryShade: 6,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  colors: {
    brand: [
      '#eef2ff',
      '#e0e7ff',
      '#c7d2fe',
      '#a5b4fc',
      '#939df9',
      '#6366f1',
      '#4f46e5',
      '#4338ca',
      '#3730a3',
      '#312e81',
    ],
    red: [
      '#fef2f2',
      '#fee2e2',
      '#fecaca',
      '#fca5a5',
      '#f98a8a',
      '#ef4444',
      '#c92222',
      '#b01b1b',
      '#991b1b',
      '#7f1d1d',
    ],
    dark: [
      '#e4e6ec',
      '#c3c7d1',
      '#a1a7b5',
      '#7b8191',
      '#363a46',
      '#292c36',
      '#20232b',
      '#181a21',
      '#13151a',
      '#0f1014',
    ],
  },
  headings: {
    fontWeight: '650',
    sizes: { h1: { fontSize: '1.4rem' }, h2: { fontSize: '1.05rem' }, h3: { fontSize: '0.9rem' } },
  },
  components: {
    Button: Button.extend({ defaultProps: { fw: 550 } }),
    CloseButton: { defaultProps: { 'aria-label': 'Close' } },
    InputWrapper: Input.Wrapper.extend({
      defaultProps: { inputWrapperOrder: ['label', 'input', 'description', 'error'] },
    }),
    Modal: Modal.extend({
      defaultProps: { padding: 'lg', radius: 'lg' },
    }),
    Paper: Paper.extend({ defaultProps: { radius: 'md' } }),
    Table: Table.extend({
      defaultProps: { verticalSpacing: 'sm', horizontalSpacing: 'md', borderColor: 'var(--line)' },
    }),
  },
});

/** Mantine's own greys are too faint to read. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-text': '#1b1e27',
    '--mantine-color-dimmed': '#585f6e',
    '--mantine-color-placeholder': '#6b7280',
  },
  dark: { '--mantine-color-placeholder': '#8f95a4', '--mantine-color-error': '#f98a8a' },
});
