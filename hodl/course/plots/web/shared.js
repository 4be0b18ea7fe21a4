// What every view uses. Words are only ever added as text nodes, so they cannot become markup.

const BLUE = [30, 136, 208], ORANGE = [230, 140, 0];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(2));
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const range = (count) => [...Array(count).keys()];
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function fixed(value, decimals = 2) {
  const text = Math.abs(value).toFixed(decimals);
  return value < 0 && Number(text) ? "−" + text : text;
}

// Blue above 0 and orange below, see-through so that it suits either theme.
const shade = (share) =>
  `background:rgba(${share < 0 ? ORANGE : BLUE},${0.6 * Math.min(1, Math.abs(share) || 0)})`;

const bar = (weight) =>
  html("td", { class: "bar", style: `--share:${100 * weight}%` }, fixed(weight, 3));

// A table of numbers from -1 to 1, as a picture with one pixel for each.
function heatmap(rows, label) {
  const [width, height] = [rows[0].length, rows.length];
  const canvas = html("canvas", { width, height, role: "img", "aria-label": label });
  const pixels = new ImageData(width, height);
  rows.flat().forEach((value, i) =>
    pixels.data.set([...(value < 0 ? ORANGE : BLUE), 255 * Math.abs(value)], 4 * i));
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

// Buttons of which one is chosen. The group is one stop for Tab, and the arrow keys move in it.
function choices(name, labels, chosen, choose) {
  const buttons = labels.map((label, i) =>
    html("button", { type: "button", role: "radio", onclick: (event) => choose(i, event) }, label));
  const onkeydown = (event) => {
    const [at, last] = [buttons.indexOf(event.target), buttons.length - 1];
    const to = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1,
      Home: 0, End: last }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons[clamp(to, 0, last)].focus();
    choose(clamp(to, 0, last));
  };
  const group = html("div", { role: "radiogroup", "aria-label": name, onkeydown }, buttons);
  group.mark = (at) => buttons.forEach((button, i) =>
    fill(button, { "aria-checked": i === at, tabindex: i === at ? 0 : -1 }, []));
  group.mark(chosen);
  return group;
}

const field = (name, ...parts) => html("div", { class: "field" }, html("span", {}, name), parts);

// The site, Colab, JupyterLab and VS Code each name their theme in their own way.
const system = matchMedia("(prefers-color-scheme: dark)");
function theme() {
  const { documentElement: page, body } = document;
  const lab = { true: "light", false: "dark" }[body.dataset.jpThemeLight];
  const named = [page.dataset.theme, page.getAttribute("theme"), lab, body.dataset.vscodeThemeKind];
  return named.join().match(/light|dark/)?.[0] ?? (system.matches ? "dark" : "light");
}

// Draw every view of this kind that is still a picture. A shadow root keeps the page's styles
// out and ours in, and hides the picture. No ids are needed, so a view can appear twice.
function mount(name, draw, style) {
  const own = document.currentScript?.parentElement;
  for (const host of [own, ...document.querySelectorAll(".hodl-" + name)]) {
    if (!host?.matches(".hodl-" + name) || host.shadowRoot) continue;
    const card = html("div", { class: "card" });
    draw(card, JSON.parse(host.dataset.view));
    host.attachShadow({ mode: "open" }).append(html("style", {}, style), card);

    const follow = () => (card.dataset.theme = theme());
    const observer = new MutationObserver(follow);
    for (const node of [document.documentElement, document.body]) {
      observer.observe(node, { attributes: true });
    }
    system.addEventListener("change", follow);
    follow();

    // A notebook would take these keys to move between cells, and the site to turn its pages.
    card.addEventListener("keydown", (event) => {
      const runsCell = event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey);
      if (/^(Arrow.*|Home|End|Enter| )$/.test(event.key) && !runsCell) event.stopPropagation();
    });
  }
}

