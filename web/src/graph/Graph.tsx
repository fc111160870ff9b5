// Boxes and arrows. They are nested lists in the order of the plan, so a keyboard and a screen reader follow them.

import { ActionIcon, VisuallyHidden } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { IconZoomIn, IconZoomOut } from '@tabler/icons-react';
import { useId, useMemo, useState, type ReactNode } from 'react';
import type { Tone } from '../ui/State.tsx';
import classes from './Graph.module.css';
import { isTooDense, layOut, type Level, type Shape } from './layout.ts';

/** Where a list takes a graph's place. */
export const NARROW = '(width < 48em)';
const MARGIN = 24;
const ZOOM = { least: 0.25, leastByItself: 0.7, most: 1.25, step: 0.15 };

export interface Box extends Shape {
  /** Fills `height`. */
  face: ReactNode;
  tone: Tone;
  /** `faint` has a dashed border, and `strong` one in its tone. */
  look?: 'faint' | 'strong';
  selected?: boolean;
  inside: Box[];
}

interface BoxesProps {
  boxes: Box[];
  /** Without it, they are a plain list. */
  level?: Level;
  arrow?: string;
}

function Boxes({ boxes, level, arrow }: BoxesProps): ReactNode {
  return (
    <div className={classes.level} style={{ width: level?.width, height: level?.height }}>
      {level && (
        <svg className={classes.edges} aria-hidden>
          {level.edges.map((path, at) => (
            <path key={at} d={path} markerEnd={`url(#${arrow})`} />
          ))}
        </svg>
      )}
      <ol>
        {boxes.map(({ id, needs, height, face, tone, look, selected, inside }, at) => {
          const { inside: inner, ...place } = level?.boxes[at] ?? {};
          return (
            <li
              key={id}
              className={classes.box}
              style={place}
              data-tone={tone}
              data-look={look}
              data-selected={selected || undefined}
            >
              <div className={classes.face} style={{ height }}>
                {face}
              </div>
              {needs.length > 0 && <VisuallyHidden>After {needs.join(', ')}</VisuallyHidden>}
              {inside.length > 0 && (
                <div className={classes.inside}>
                  <Boxes boxes={inside} level={inner} arrow={arrow} />
                </div>
              )}
            </li>
          );
        })}
      </ol>
    </div>
  );
}

export function BoxList({ boxes, label }: GraphProps): ReactNode {
  return (
    <section className={classes.list} aria-label={label}>
      <Boxes boxes={boxes} />
    </section>
  );
}

const SHAPE_KEYS: (keyof Shape)[] = ['id', 'needs', 'height', 'minWidth', 'inside'];

interface GraphProps {
  boxes: Box[];
  label: string;
  maxHeight?: number;
}

function Canvas({ boxes, label, maxHeight, level }: GraphProps & { level: Level }): ReactNode {
  const arrow = useId();
  const { ref, width: measured } = useElementSize();
  // Nothing is drawn until it can be drawn to fit. A hidden pane measures nothing, and keeps what it had.
  const [width, setWidth] = useState(0);
  if (measured > 0 && measured !== width) setWidth(measured);
  const [chosen, setZoom] = useState<number>();
  const zoom = chosen ?? Math.min(1, Math.max(ZOOM.leastByItself, width / (level.width + 2 * MARGIN + 1)));
  return (
    <div className={classes.graph}>
      <section ref={ref} className={classes.canvas} style={{ maxHeight }} aria-label={label} tabIndex={0}>
        <svg className={classes.edges} aria-hidden>
          <marker
            id={arrow}
            viewBox="0 0 8 8"
            refX="8"
            refY="4"
            markerWidth="5"
            markerHeight="5"
            orient="auto"
          >
            <polygon points="0,0 8,4 0,8" />
          </marker>
        </svg>
        <div className={classes.drawing} style={{ zoom, padding: MARGIN }}>
          {width > 0 && <Boxes boxes={boxes} level={level} arrow={arrow} />}
        </div>
      </section>
      <ActionIcon.Group className={classes.zoom}>
        <ActionIcon
          variant="default"
          aria-label="Zoom out"
          onClick={() => setZoom(Math.max(ZOOM.least, zoom - ZOOM.step))}
        >
          <IconZoomOut size={15} />
        </ActionIcon>
        <ActionIcon
          variant="default"
          aria-label="Zoom in"
          onClick={() => setZoom(Math.min(ZOOM.most, zoom + ZOOM.step))}
        >
          <IconZoomIn size={15} />
        </ActionIcon>
      </ActionIcon.Group>
    </div>
  );
}

export function Graph(props: GraphProps): ReactNode {
  // What the boxes say changes all the time, and their shapes seldom.
  const key = JSON.stringify(props.boxes, SHAPE_KEYS);
  const level = useMemo(() => {
    const shapes = JSON.parse(key) as Shape[];
    return isTooDense(shapes) ? undefined : layOut(shapes);
  }, [key]);
  return level ? <Canvas {...props} level={level} /> : <BoxList {...props} />;
}
