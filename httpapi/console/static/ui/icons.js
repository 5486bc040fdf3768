const outlines = {
  sequences: "M5 9h15M4 15h15M10.5 4l-2 16M15.5 4l-2 16",
  search: "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l4.5 4.5",
  cluster: "M9 3h6v6H9zM3 15h6v6H3zM15 15h6v6h-6zM12 9v3M6 15v-3h12v3",
  tokens: "M3 15.5a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M10.8 12.2L20 3M16 7l3 3",
  tenants: "M3 21h18M5 21V4h9v17M14 10h5v11M8.5 8h2M8.5 12h2M8.5 16h2",
  log: "M6 3h12v18H6zM9.5 8h5M9.5 12h5M9.5 16h3",
  plus: "M12 5v14M5 12h14",
  edit: "M4 20l1-4.5L16.5 4L20 7.5L8.5 19zM14 6.5l3.5 3.5",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  trash: "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  download: "M12 4v11M7.5 10.5L12 15l4.5-4.5M4 20h16",
  alert: "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M12 7.5v5.5M12 16.4v.1",
  check: "M5 12.5l4.5 4.5L19 7.5",
  left: "M14.5 6l-6 6l6 6",
  right: "M9.5 6l6 6l-6 6",
  menu: "M4 7h16M4 12h16M4 17h16",
  exit: "M10 4H5v16h5M10 12h10M16 8l4 4l-4 4",
  empty: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 2.5h5L16 13h5",
};

/** @typedef {keyof typeof outlines} IconName */

/** @param {IconName} name */
export function createIcon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outlines[name]);
  return svg;
}
