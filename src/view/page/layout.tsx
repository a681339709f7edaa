import type { ComponentChildren, VNode } from "preact";
import { type Color, cssColor } from "./colors.ts";

interface Parent {
  children?: ComponentChildren;
}

export interface Heading {
  title: string;
  subtitle?: string;
}

export function Masthead({ title, subtitle }: Heading): VNode {
  return (
    <header>
      <div class="brand">Forestall</div>
      <h1>{title}</h1>
      {subtitle && <p>{subtitle}</p>}
    </header>
  );
}

export function Section(props: Parent & { title: string; lead?: string }): VNode {
  return (
    <section>
      <h2>{props.title}</h2>
      {props.lead && <p class="lead">{props.lead}</p>}
      {props.children}
    </section>
  );
}

/** Its children side by side, as many as fit. */
export function Columns({ children }: Parent): VNode {
  return <div class="columns">{children}</div>;
}

/** A verdict or a warning that must not be missed. */
export function Callout({ children, color = "accent" }: Parent & { color?: Color }): VNode {
  return (
    <div class="callout" style={{ borderLeftColor: cssColor(color) }}>
      {children}
    </div>
  );
}

export interface Stat {
  name: string;
  value: string;
  detail?: string;
  color?: Color;
}

/** A row of headline figures. */
export function Stats({ stats }: { stats: readonly Stat[] }): VNode {
  return (
    <div class="stats">
      {stats.map(({ name, value, detail, color }) => (
        <div>
          <span class="small">{name}</span>
          <strong style={color && { color: cssColor(color) }}>{value}</strong>
          {detail && <span class="small">{detail}</span>}
        </div>
      ))}
    </div>
  );
}

/** Names with their values, such as the settings of a run. */
export function Facts(props: { facts: readonly (readonly [string, ComponentChildren])[] }): VNode {
  return (
    <dl>
      {props.facts.map(([name, value]) => (
        <>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}

export interface Tab {
  name: string;
  content: ComponentChildren;
}

/** Views to switch between, with no script. `group` must be unique in the page. */
export function Tabs({ group, tabs }: { group: string; tabs: readonly Tab[] }): VNode {
  if (tabs.length === 1) return <>{tabs[0].content}</>;
  return (
    <div class="tabs">
      {tabs.map(({ name, content }, index) => (
        <>
          <input type="radio" name={group} id={`${group}-${index}`} checked={index === 0} />
          <label for={`${group}-${index}`}>{name}</label>
          <div>{content}</div>
        </>
      ))}
    </div>
  );
}
