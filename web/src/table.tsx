import { ascending, greatest, max, range, sum } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import { at, page, type Column, type Table } from "./data";
import { digits } from "./format";
import { labelOf, linkTo, Name } from "./names";

const rowsAtOnce = 200;

interface Sorting {
  column: Column;
  descending: boolean;
}

function sortKey(column: Column, row: number): string | number {
  if (column.kind === "name") return labelOf(at(column.values, row)).toLowerCase();
  return "values" in column ? at(column.values, row) : at(column.texts, row);
}

/** The rows in the order that the reader chose. Null keeps the order that they came in. */
export function useSorting(table: Table, initial: Sorting | null) {
  const [sorting, setSorting] = useState(initial);
  const rows = useMemo(() => {
    if (!sorting) return range(table.rows);
    const keys = range(table.rows).map((row) => sortKey(sorting.column, row));
    const sign = sorting.descending ? -1 : 1;
    return range(table.rows).sort((left, right) => sign * ascending(keys[left], keys[right]));
  }, [table, sorting]);
  const sortBy = (column: Column) => {
    const descending = sorting?.column === column ? !sorting.descending : column.kind === "figure";
    setSorting({ column, descending });
  };
  return { rows, sorting, sortBy };
}

/** In pixels, with its padding. For a name, what it needs to be recognised. */
function likelyWidth(column: Column): number {
  if (column.kind === "name") return 240;
  if (column.kind === "bar") return 82;
  const letters = Math.max(column.heading.length, max(column.texts, (text) => text.length) ?? 0);
  return column.kind === "margin" ? 9 + 7 * letters : 18 + 7.4 * letters;
}

/** Without as many of its expendable columns as it takes to leave room for the names. */
export function fittingColumns(table: Table, width: number): Table {
  let { columns } = table;
  while (width > 0 && sum(columns, likelyWidth) > width) {
    const leastNeeded = greatest(columns, (column) => column.expendable);
    if (!leastNeeded?.expendable) break;
    columns = columns.filter((column) => column !== leastNeeded);
  }
  return { ...table, columns };
}

interface CellProps {
  column: Column;
  row: number;
  longestBar: number;
  links: boolean;
}

function Cell({ column, row, longestBar, links }: CellProps) {
  if (column.kind === "name") {
    const name = at(column.values, row);
    return <Name name={name} href={links ? linkTo(name) : undefined} />;
  }
  if (column.kind === "bar") {
    const waiting = at(column.shaded, row);
    return (
      <div class="meter">
        <i style={{ width: `${(100 * (at(column.values, row) - waiting)) / longestBar}%` }} />
        <i class="waiting" style={{ width: `${(100 * waiting) / longestBar}%` }} />
      </div>
    );
  }
  const text = at(column.texts, row);
  const sign = page.signs.find(({ symbol }) => text.startsWith(symbol));
  if (text === "-") return <span class="faint">–</span>;
  if (column.kind === "text") return <span title={text}>{text}</span>;
  if (column.kind === "label" && /^[+-]\d/.test(text)) {
    return <span class={text.startsWith("+") ? "worse" : "better"}>{text}</span>;
  }
  return sign && !text.endsWith("%") ? <span title={sign.meaning}>{text}</span> : <>{text}</>;
}

interface RowsProps extends ReturnType<typeof useSorting> {
  table: Table;
  selected?: number;
  onSelect?: (row: number) => void;
}

export function TableRows({ table, rows, sorting, sortBy, selected, onSelect }: RowsProps) {
  const [wanted, setWanted] = useState(rowsAtOnce);
  const place = selected === undefined ? -1 : rows.indexOf(selected);
  // A selection far down is shown among its neighbours, without every row above it.
  const first = place < wanted ? 0 : place - (place % rowsAtOnce);
  const shown = rows.slice(first, first + wanted);
  const longestBar = useMemo(
    () => max(table.columns.find((column) => column.kind === "bar")?.values ?? []) || 1,
    [table],
  );
  return (
    <>
      <table>
        <thead>
          <tr>
            {table.columns.map((column) => (
              <th
                class={`${column.kind}-cell`}
                aria-sort={
                  sorting?.column === column
                    ? sorting.descending
                      ? "descending"
                      : "ascending"
                    : undefined
                }
              >
                {column.heading && column.kind !== "label" ? (
                  <button onClick={() => sortBy(column)}>{column.heading}</button>
                ) : (
                  column.heading
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr
              key={row}
              aria-selected={onSelect && row === selected}
              onClick={onSelect && (() => onSelect(row))}
            >
              {table.columns.map((column) => (
                <td class={`${column.kind}-cell`}>
                  <Cell column={column} row={row} longestBar={longestBar} links={!onSelect} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < rows.length && (
        <button class="more" onClick={() => setWanted(Math.max(wanted * 2, place + 1))}>
          Show more of {digits(rows.length)} rows
        </button>
      )}
    </>
  );
}

/** What the signs in a table mean. */
export function Signs({ table }: { table: Table }) {
  const used = useMemo(() => {
    const texts = table.columns.flatMap((column) => (column.kind === "figure" ? column.texts : []));
    const figures = texts.filter((text) => !text.endsWith("%"));
    return page.signs.filter(({ symbol }) => figures.some((text) => text.startsWith(symbol)));
  }, [table]);
  if (used.length === 0) return null;
  return (
    <p class="signs">
      {used.map(({ symbol, meaning }) => (
        <span>
          <b>{symbol}</b> {meaning}
        </span>
      ))}
    </p>
  );
}

export function PlainTable({ table }: { table: Table }) {
  return (
    <>
      <div class="rows">
        <TableRows table={table} {...useSorting(table, null)} />
      </div>
      <Signs table={table} />
    </>
  );
}
