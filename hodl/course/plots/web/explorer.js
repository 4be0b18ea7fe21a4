// Read the numbers that pack() wrote in Python, as one table for each head.
function unpack(text, decimals, rows, columns) {
  const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const numbers = [];
  let [sum, scale] = [0, 1];
  for (const letter of text) {
    const digit = digits.indexOf(letter);
    [sum, scale] = [sum + (digit % 32) * scale, scale * 32];
    if (digit >= 32) continue;
    numbers.push(((sum % 2 ? -1 : 1) * Math.floor(sum / 2)) / 10 ** decimals);
    [sum, scale] = [0, 1];
  }
  const cut = (list, size) =>
    range(list.length / size).map((i) => list.slice(i * size, (i + 1) * size));
  return cut(cut(numbers, columns), rows);
}

function readBlock(block) {
  const [queries, keys] = [block.words.length, block.keyWords.length];
  return {
    ...block,
    dots: unpack(block.dots, 2, queries, keys),
    scaled: unpack(block.scaled, 2, queries, keys),
    bias: block.bias && unpack(block.bias, 2, queries, keys),
    weights: unpack(block.weights, 3, queries, keys), // Below 0 where the mask hides the key.
    values: unpack(block.values, 2, keys, block.entries),
    outputs: unpack(block.outputs, 2, queries, block.entries),
  };
}

const heading = (title, detail, attributes = {}) =>
  html("th", { scope: "col", ...attributes }, title, html("small", {}, detail));
const weightCell = (weight) => (weight < 0 ? html("td", { class: "masked" }, "masked") : bar(weight));
const keyRows = (block, cells) => html("tbody", {}, block.keyWords.map((word, key) =>
  html("tr", {}, html("th", { scope: "row" }, word), cells(key))));

// One head's attention map, with a frame round the row of the word that looks.
function map(block, head, word) {
  const weights = block.weights[head].map((row) => row.map((w) => Math.max(w, 0) ** 0.75));
  const share = 100 / block.words.length;
  return html("div", { class: "map" }, heatmap(weights, "Attention map of head " + head),
    html("i", { style: `top:${word * share}%;height:${share}%` }));
}

function labelledMap(block, head, word, point, pick) {
  const most = Math.max(block.words.length, block.keyWords.length);
  const cell = most > 32 ? 320 / most : clamp(210 / most, 13, 28);
  const labels = (words, side) =>
    html("div", { class: side }, most > 32 ? [] : words.map((text) => html("span", {}, text)));
  const picture = map(block, head, word);
  picture.style.cssText =
    `width:${cell * block.keyWords.length}px;height:${cell * block.words.length}px`;
  const rowAt = ({ clientY }) => clamp(
    Math.floor((clientY - picture.getBoundingClientRect().top) / cell), 0, block.words.length - 1);
  picture.onpointermove = (event) => point(rowAt(event));
  picture.onclick = (event) => pick(rowAt(event), event);
  return html("div", { class: "labelled scroll", style: `--cell:${cell}px` },
    labels(block.words, "left"), picture, html("div"), labels(block.keyWords, "below"));
}

function steps(block, head, word) {
  const limit = Math.max(...block.values[head].flat().map(Math.abs));
  const vector = (numbers) => numbers.map((value) =>
    html("td", { class: "entry", style: shade(value / limit) }, fixed(value)));
  const number = (table, key) => html("td", { class: "number" }, fixed(table[head][word][key]));
  const part = block.entries < block.valueDim ? `first ${block.entries} of ${block.valueDim}` : "all";
  return html("table", { class: "steps" },
    html("thead", {}, html("tr", {}, html("td"),
      heading("dot product", "query · key"),
      heading("→ scale", `÷ √${block.keyDim}`),
      block.bias ? heading("+ bias", "for the offset") : [],
      heading("→ softmax", "the weight", { class: "start" }),
      heading("× value", part + " entries", { class: "start", colspan: block.entries }))),
    keyRows(block, (key) => [number(block.dots, key), number(block.scaled, key),
      block.bias ? number(block.bias, key) : [],
      weightCell(block.weights[head][word][key]), vector(block.values[head][key])].flat()),
    html("tfoot", {}, html("tr", {},
      html("th", { scope: "row", colspan: block.bias ? 5 : 4 }, "weighted average"),
      vector(block.outputs[head][word]))));
}

// Every head, in as many tables as it takes to stay within `width` pixels.
function comparison(block, chosen, word, width) {
  const label = clamp(9 * Math.max(...block.keyWords.map((text) => text.length)) + 8, 40, width / 4);
  const fit = Math.max(1, Math.floor((width - label - 6) / 52));
  const count = Math.ceil(block.heads / Math.ceil(block.heads / fit));
  const side = clamp(Math.floor((width - label - 6) / count) - 3, 49, 120);
  return range(Math.ceil(block.heads / count)).map((part) => {
    const heads = range(block.heads).slice(part * count, (part + 1) * count);
    const style = `--side:${side}px;width:${label + 6 + (side + 3) * heads.length}px`;
    return html("table", { class: "heads", style },
      html("thead", {}, html("tr", {}, html("td"), heads.map((head) =>
        html("th", { scope: "col", class: head === chosen ? "chosen" : "" },
          map(block, head, word), "head " + head)))),
      keyRows(block, (key) => heads.map((head) => weightCell(block.weights[head][word][key]))));
  });
}

// The letters in the longest of these numbers. A column that wide never has to grow.
const letters = (tables) =>
  fixed(-tables.flat(3).reduce((most, value) => Math.max(most, Math.abs(value)), 1)).length;

function draw(card, data) {
  const blocks = data.blocks.map(readBlock);
  let [block, head, word, comparing, held] = [blocks[0], data.head, data.word, false, false];
  let headChoices, wordChoices;
  const [headField, looking, detail] = [html("div"), html("div"), html("div", { class: "row" })];
  const [looked, lines] = [html("div", { class: "looked" }), svg("svg", { "aria-hidden": true })];
  const sentence = html("div", { class: "sentence" }, lines, looking, looked);
  const summary = html("p", { class: "summary", "aria-live": "polite" });
  const ruler = html("div"); // As wide as the card, and no height that our drawing could change.
  for (const name of ["dots", "values"]) {
    detail.style.setProperty("--" + name, letters(blocks.map((each) => each[name])));
  }

  const blockChoices = choices("Block", blocks.map(({ name }) => name), 0, (i) => {
    blockChoices.mark(i);
    openBlock(blocks[i]);
  });
  const viewChoices = choices("View", ["Step by step", "Compare heads"], 0, (i) => {
    viewChoices.mark(i);
    comparing = i === 1;
    update();
  });
  // A click or a key holds a word against the pointer. A later, single click on it lets it go.
  const point = (i) => {
    if (!held && i !== word) update((word = i));
  };
  const pick = (i, event) => {
    held = !(held && i === word && event?.detail === 1);
    update((word = i));
  };

  function openBlock(next) {
    block = next;
    [head, word] = [Math.min(head, block.heads - 1), Math.min(word, block.words.length - 1)];
    headChoices = choices("Head", range(block.heads).map(String), head, (i) => update((head = i)));
    wordChoices = choices("The word that looks", block.words, word, pick);
    [...wordChoices.children].forEach((button, i) => (button.onpointermove = () => point(i)));
    headField.replaceChildren(field("Head", headChoices));
    looking.replaceChildren(wordChoices);
    update();
  }

  function update() {
    headChoices.mark(head);
    wordChoices.mark(word);
    looking.classList.toggle("held", held);
    const weights = block.weights[head][word];
    looked.replaceChildren(...block.keyWords.map((text, key) => weights[key] < 0
      ? html("span", { class: "masked" }, html("s", {}, text), html("small", {}, "–"))
      : html("span", { style: shade(weights[key] ** 0.75) }, html("span", {}, text),
        html("small", {}, fixed(weights[key], 3)))));
    const top = weights.indexOf(Math.max(...weights));
    summary.replaceChildren(
      html("span", {}, `In head ${head}, `, html("q", {}, block.words[word])), " ",
      html("span", {}, weights[top] < 0 ? "may look at nothing."
        : ["gives most weight to ", html("q", {}, block.keyWords[top]), "."]));
    const scrolled = [...detail.children].map((child) => child.scrollLeft);
    detail.replaceChildren(...(comparing ? comparison(block, head, word, ruler.clientWidth)
      : [html("div", { class: "scroll" }, steps(block, head, word)),
        labelledMap(block, head, word, point, pick)]));
    // On a phone the steps shrink a little, and only then scroll.
    const table = detail.querySelector(".steps");
    const share = (ruler.clientWidth - 6) / table?.offsetWidth;
    if (share > 0 && share < 1) table.style.zoom = Math.max(0.72, share);
    [...detail.children].forEach((child, i) => (child.scrollLeft = scrolled[i] ?? 0));
    connect();
  }

  // A line from the word to each that it looks at. Lines would cross a sentence that wrapped, so
  // one that is too long for a row is set tighter, or else in two columns.
  function connect() {
    const layout = ["roomy", "tight", "upright"].find((name) => {
      sentence.dataset.layout = name;
      return name === "upright" ||
        [wordChoices, looked].every((row) => row.scrollWidth <= row.clientWidth);
    });
    const upright = layout === "upright";
    const edge = (node, far) => [node.offsetLeft + node.offsetWidth * (upright ? far : 0.5),
      node.offsetTop + node.offsetHeight * (upright ? 0.5 : far)];
    const [x, y] = edge(wordChoices.children[word], 1);
    lines.replaceChildren(...[...looked.children].flatMap((node, key) => {
      const [weight, [toX, toY]] = [block.weights[head][word][key], edge(node, 0)];
      const [midX, midY] = [(x + toX) / 2, (y + toY) / 2];
      const bend = upright ? [midX, y, midX, toY] : [x, midY, toX, midY];
      const d = `M${x} ${y}C${bend.join(" ")} ${toX} ${toY}`;
      const look = { "stroke-width": 1 + 9 * weight, opacity: 0.2 + 0.8 * Math.sqrt(weight) };
      return weight <= 0 ? [] : [svg("path", { d, ...look })];
    }));
  }

  card.append(
    ruler, html("div", { class: "row" }, field("Block", blockChoices), headField),
    html("p", { class: "help" },
      "Point at a word, or use Tab and the arrow keys: the lines show its weights. ",
      "Click a word to hold it, and again to let go. ", data.note),
    sentence, html("div", { class: "row between" }, summary, viewChoices), detail);
  openBlock(block);
  new ResizeObserver(update).observe(ruler);
}
