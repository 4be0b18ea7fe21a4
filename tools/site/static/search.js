// Search the passages in INDEX, from search.py. Stemmer and stopwords are Sphinx's.

const HAN = /\p{Script=Han}/u, WORD = /\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{N}])+/gu;
const [MOST_TERMS, MOST_ON_A_PAGE, MOST, EXCERPT] = [4, 3, 60, 240];
const stemmer = new Stemmer(), stems = new Map();
const plain = (text) => text.normalize("NFKC").toLowerCase();

function stem(word) {
  if (!stems.has(word)) stems.set(word, stemmer.stemWord(plain(word)));
  return stems.get(word);
}
const words = (text) => (text.match(WORD) ?? []).map(stem);
// Chinese has no spaces, so a run of characters matches inside a longer one.
const matches = (word, wanted) => word === wanted || (wanted > "\u2e80" && word.includes(wanted));

function keyWords(query) {
  const all = query.match(WORD) ?? [];
  const rare = all.filter((word) => !stopwords.has(plain(word)));
  return [...new Set((rare.length ? rare : all).map(stem))];
}

const passages = Object.entries(INDEX.pages).flatMap(([page, list]) =>
  list.map(([tag, anchor, text, above], place) => {
    const [title, own, isHeading] = [list[0][2], words(text), above === place];
    const heading = list[above][list[above][0] === "dt" ? 1 : 2]; // A signature's anchor names it.
    const named = tag === "dt" ? words(anchor.split(".").at(-1)) : isHeading ? own : [];
    // A heading is shown with its first full paragraph.
    const opening = isHeading && list.slice(place + 1, place + 4)
      .find((next) => next[0] === "p" && next[3] === place && next[2].length > 40);
    return { page, title, heading, anchor, text: opening?.[2] ?? text, own, named,
      around: words(`${title} ${heading}`), isMinor: tag === "pre" || heading === "References" };
  }));

// BM25 over the passages that have all the words, or else over those that have the most.
function findPassages(query) {
  const wanted = keyWords(query), phrase = ` ${words(query).join(" ")} `;
  const count = (list, one) => list.reduce((sum, word) => sum + matches(word, one), 0);
  const counts = passages.map(({ own }) => wanted.map((one) => count(own, one)));
  const rarity = wanted.map((_, i) =>
    Math.log(1 + passages.length / (1 + counts.filter((row) => row[i]).length)));
  const hits = passages.flatMap((passage, place) => {
    if (!counts[place].some(Boolean)) return [];
    const { own, around, named, isMinor, page } = passage;
    let [score, found] = [0, 0];
    wanted.forEach((one, i) => {
      const [times, near] = [counts[place][i], count(around, one) > 0];
      score += rarity[i] * ((2.2 * times) / (times + 0.9 + own.length / 130) + 0.5 * near);
      found += times > 0 || near;
    });
    if (wanted.length > 1 && ` ${own.join(" ")} `.includes(phrase)) score *= 1.5;
    if (named.length) score *= ` ${named.join(" ")} ` === phrase ? 2.5 : 1.4;
    // A learner wants the lesson before the module, and the explanation before the code.
    score *= page.startsWith("notebooks/") ? 1.5 : page.startsWith("api/") ? 0.7 : 1;
    return [{ ...passage, found, score: isMinor ? score / 2 : score }];
  });
  const most = hits.reduce((best, hit) => Math.max(best, hit.found), 0);
  return hits.filter((hit) => hit.found === most).sort((a, b) => b.score - a.score);
}

// How well a Chinese name fits: the longest run that it shares with the query, and its share.
function overlap(name, query) {
  const runs = [...name].flatMap((_, start) =>
    [...name.slice(start)].map((_, last) => name.slice(start, start + last + 1)));
  const shared = runs.filter((run) => HAN.test(run) && query.includes(run))
    .reduce((best, run) => (run.length > best.length ? run : best), "");
  const counts = shared.length > 1 || (shared && [name, query].includes(shared));
  return { shared, score: counts ? shared.length + 2.5 * (shared.length / name.length) ** 2 : 0 };
}

function findTerms(query) {
  const [text, wanted] = [plain(query).replace(/\s/g, ""), keyWords(query)];
  const terms = INDEX.terms.map((term) => {
    const whole = plain(term.chinese).replace(/\s/g, "");
    const [chinese] = [whole, ...whole.split(/[(),、;/]/)].map((name) => overlap(name, text))
      .sort((a, b) => b.score - a.score);
    const english = keyWords(term.english);
    const fits = wanted.length && wanted.every((one) => english.includes(one));
    const score = Math.max(chinese.score, fits ? wanted.length / english.length : 0);
    return { ...term, shared: chinese.shared, score };
  }).filter((term) => term.score).sort((a, b) => b.score - a.score);
  // 残差连接 should not also bring 全连接层, for its 连接.
  return terms.filter(({ shared }, place) => !terms.slice(0, place)
    .some((better) => shared && better.shared !== shared && better.shared.includes(shared)))
    .slice(0, MOST_TERMS);
}

function element(tag, attributes, ...children) {
  const node = Object.assign(document.createElement(tag), attributes);
  node.append(...children);
  return node;
}

function excerpt(text, wanted) {
  const found = [...text.matchAll(WORD)]
    .filter(([word]) => wanted.some((one) => matches(stem(word), one)));
  const first = found[0]?.index ?? 0;
  let at = first < EXCERPT / 2 ? 0 : text.lastIndexOf(" ", first - 50) + 1;
  const end = (text + " ").indexOf(" ", Math.min(text.length, at + EXCERPT));
  const parts = [at ? "… " : ""];
  for (const { 0: word, index } of found.filter(({ index }) => index < end)) {
    parts.push(text.slice(at, index), element("mark", {}, word));
    at = index + word.length;
  }
  return element("p", {}, ...parts, text.slice(at, end), end < text.length ? " …" : "");
}

function search(query) {
  const terms = findTerms(query);
  // The lessons are in English, so a Chinese query goes on with its term's English name.
  const english = HAN.test(query) && terms.length ? terms[0].english.replace(/ \(.*/, "") : "";
  const [wanted, sections, onPage] = [keyWords(`${query} ${english}`), new Set(), {}];
  const hits = [...findPassages(english), ...findPassages(query)].filter(({ page, heading }) =>
    !sections.has(page + heading) && sections.add(page + heading)
    && (onPage[page] = (onPage[page] ?? 0) + 1) <= MOST_ON_A_PAGE).slice(0, MOST);
  const link = (page, anchor, text) => element("a", { href: `${page}.html#${anchor}` }, text);
  return [
    ...terms.map(({ english, chinese, meaning, lesson, anchor }) =>
      element("li", { className: "term" },
        link(`notebooks/${lesson}`, anchor, `${english} · ${chinese}`),
        element("p", {}, `${meaning} Explained in lesson ${lesson.slice(0, 2)}, and listed in the `,
          link("notebooks/glossary", anchor, "glossary"), "."))),
    ...hits.map(({ page, title, heading, anchor, text }) =>
      element("li", {}, link(page, anchor, [...new Set([title, heading])].join(" › ")),
        excerpt(text, wanted))),
  ];
}

const asked = (new URLSearchParams(location.search).get("q") ?? "").trim().slice(0, 200);
const field = document.querySelector(".bd-search-container input");
field.value = asked;
if (asked) {
  const results = search(asked);
  document.getElementById("hits").append(
    element("p", {}, results.length ? `The best passages for “${asked}”:`
      : `Nothing was found for “${asked}”. Try another word, in English or Chinese.`),
    element("ul", {}, ...results));
} else field.focus();
