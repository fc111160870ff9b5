import { Paper, Table, VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Pages } from '../api/queries.ts';
import { Loaded } from './Loaded.tsx';
import { More } from './More.tsx';

export interface Column<Row> {
  /** Without one, it holds the row's actions. */
  heading?: string;
  cell: (row: Row) => ReactNode;
  /** Left out on a phone. */
  isMinor?: boolean;
  isNumeric?: boolean;
}

interface ListingProps<Page, Row> {
  pages: Pages<Page>;
  rowsOf: (page: Page) => Row[];
  keyOf: (row: Row, index: number) => string | number;
  columns: Column<Row>[];
  empty: ReactNode;
}

/** A paged query as a table. */
export function Listing<Page, Row>({
  pages,
  rowsOf,
  keyOf,
  columns,
  empty,
}: ListingProps<Page, Row>): ReactNode {
  const rows = pages.data?.pages.flatMap(rowsOf) ?? [];
  const layout = ({ heading, isMinor, isNumeric }: Column<Row>) =>
    ({ visibleFrom: isMinor ? 'md' : undefined, ta: isNumeric || !heading ? 'right' : undefined }) as const;
  const table = (
    <Table highlightOnHover className="listing">
      <Table.Thead>
        <Table.Tr>
          {columns.map((column, index) => (
            <Table.Th key={index} {...layout(column)}>
              {column.heading ?? <VisuallyHidden>Actions</VisuallyHidden>}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((row, at) => (
          <Table.Tr key={keyOf(row, at)}>
            {columns.map((column, index) => (
              <Table.Td key={index} {...layout(column)}>
                {column.cell(row)}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
  return (
    <Loaded query={pages}>
      {() => (
        <>
          <Paper withBorder style={{ overflow: 'clip' }}>
            {rows.length > 0 ? table : !pages.hasNextPage && empty}
          </Paper>
          <More pages={pages} short={rows.length < 10} />
        </>
      )}
    </Loaded>
  );
}
