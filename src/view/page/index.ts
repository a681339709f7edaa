export { BarChart, Meter } from "./bar-chart.tsx";
export { type Color, seriesColor } from "./colors.ts";
export { ColumnChart } from "./column-chart.tsx";
export { Legend, Swatch } from "./frame.tsx";
export { Callout, Columns, Facts, Section, Stats, Tabs } from "./layout.tsx";
export { LineChart } from "./line-chart.tsx";
export { renderPage } from "./page.tsx";
export type { Axis } from "./scale.ts";
export { Matrix, Table } from "./table.tsx";
