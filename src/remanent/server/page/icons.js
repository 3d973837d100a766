import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  conversations: "M4 5h16v11H10l-4 4v-4H4zM8 9h8M8 12.5h5",
  profile: `${ring(12, 8, 4)}M4.5 20.5c1-7.5 14-7.5 15 0`,
  timeline: `${ring(12, 12, 8.5)}M12 7.5V12l3 2`,
  entities: `${ring(6, 7, 2.5)}${ring(18, 6, 2.5)}${ring(12, 18, 2.5)}M8.5 6.8l7-.6M7.2 9.2l3.6 6.6M16.9 8.3l-3.8 7.4`,
  context: "M8 4H5v16h3M16 4h3v16h-3M9 9.5h6M9 14.5h4",
  records: "M4 6h16M4 12h16M4 18h10",
  review: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  status: "M3 12h4l3-7 4 14 3-7h4",
  pin: "M8 4h8M9.5 4v6L6.5 15h11l-3-5V4M12 15v6",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  forget: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  check: "M5 12.5l4.5 4.5L19 7.5",
  warning: "M12 4l9 16H3zM12 10.5v4M12 17.2v.1",
  lock: "M5.5 11h13v9h-13zM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  close: "M6 6l12 12M18 6L6 18",
  back: "M19 12H5M11 6l-6 6 6 6",
  previous: "M15 6l-6 6 6 6",
  next: "M9 6l6 6-6 6",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
