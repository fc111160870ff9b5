// Places boxes that may have boxes in them. Each level is laid out by itself, innermost first.

import { Graph, layout, type Point } from '@dagrejs/dagre';

const BOX_WIDTH = 236;
const PADDING = 14;
const RANK_GAP = 40;
const ARROW = 7;
/** In one level. More cannot be read, and take seconds to place. */
const MAX_ARROWS = 250;
/** A level that is wider than this from top to bottom is tried from left to right. */
const COMFORTABLE_WIDTH = 1060;

export interface Shape {
  id: string;
  /** Ids of its siblings. */
  needs: string[];
  /** Of its own part, above what is inside. */
  height: number;
  minWidth?: number;
  inside: Shape[];
}

interface Size {
  width: number;
  height: number;
}

export interface Level extends Size {
  /** In the order of the shapes. */
  boxes: (Size & { left: number; top: number; inside?: Level })[];
  /** SVG paths. */
  edges: string[];
}

/** Dagre's points lie on a rank and in a gap by turns. The path turns only in the gaps, so it crosses no box. */
function pathThrough(stops: Point[], isDown: boolean): string {
  const [along, across] = isDown ? (['y', 'x'] as const) : (['x', 'y'] as const);
  const point = (lane: Point, at: number): string =>
    isDown ? `${lane[across]},${at}` : `${at},${lane[across]}`;
  let path = `M${point(stops[0]!, stops[0]![along])}`;
  for (let at = 1; at < stops.length - 1; at += 2) {
    const [from, gap, to] = [stops[at - 1]!, stops[at]![along], stops[at + 1]!];
    path += ` L${point(from, gap - RANK_GAP / 2)} C${point(from, gap)} ${point(to, gap - ARROW)} ${point(to, gap + RANK_GAP / 2 - ARROW)}`;
  }
  return `${path} L${point(stops.at(-1)!, stops.at(-1)![along])}`;
}

/** By position. A need that another one implies gets no arrow, which keeps a dense plan readable and quick. */
function arrowsOf(shapes: Shape[]): [from: number, to: number][] {
  const positions = new Map(shapes.map(({ id }, at) => [id, at]));
  const needs = shapes.map((shape) => shape.needs.flatMap((id) => positions.get(id) ?? []));
  const known: Set<number>[] = [];
  const before = (at: number): Set<number> =>
    (known[at] ??= needs[at]!.reduce((all, need) => all.union(before(need)), new Set(needs[at])));
  return needs.flatMap((direct, to) =>
    direct
      .filter((from) => !direct.some((other) => before(other).has(from)))
      .map((from): [number, number] => [from, to]),
  );
}

function arrange(shapes: Shape[], sizes: Size[], isDown: boolean): Level {
  const graph = new Graph().setGraph({ rankdir: isDown ? 'TB' : 'LR', nodesep: 18, ranksep: RANK_GAP });
  for (const [at, size] of sizes.entries()) graph.setNode(String(at), { ...size });
  for (const [from, to] of arrowsOf(shapes)) graph.setEdge(String(from), String(to), {});
  // Steps stay in the order in which they are written, so that two plans of a change look alike.
  layout(graph, { disableOptimalOrderHeuristic: true });
  const boxOf = (name: string): Size & Point => graph.node(name) as Size & Point;
  const side = ({ x, y, width, height }: Size & Point, sign: number): Point =>
    isDown ? { x, y: y + (sign * height) / 2 } : { x: x + (sign * width) / 2, y };
  return {
    ...(graph.graph() as Size),
    boxes: sizes.map((size, at) => {
      const { x, y } = boxOf(String(at));
      return { ...size, left: x - size.width / 2, top: y - size.height / 2 };
    }),
    edges: graph.edges().map((edge) => {
      const { points } = graph.edge(edge) as { points: Point[] };
      const stops = [side(boxOf(edge.v), 1), ...points.slice(1, -1), side(boxOf(edge.w), -1)];
      return pathThrough(stops, isDown);
    }),
  };
}

export function isTooDense(shapes: Shape[]): boolean {
  return arrowsOf(shapes).length > MAX_ARROWS || shapes.some(({ inside }) => isTooDense(inside));
}

export function layOut(shapes: Shape[]): Level {
  const insides = shapes.map(({ inside }) => (inside.length > 0 ? layOut(inside) : undefined));
  const sizes = shapes.map(({ height, minWidth = BOX_WIDTH }, at): Size => {
    const inside = insides[at];
    return inside
      ? {
          width: Math.max(minWidth, inside.width + 2 * PADDING),
          height: height + inside.height + 2 * PADDING,
        }
      : { width: minWidth, height };
  });
  const down = arrange(shapes, sizes, true);
  const across = down.width > COMFORTABLE_WIDTH ? arrange(shapes, sizes, false) : down;
  const level = across.width < down.width ? across : down;
  return { ...level, boxes: level.boxes.map((box, at) => ({ ...box, inside: insides[at] })) };
}
