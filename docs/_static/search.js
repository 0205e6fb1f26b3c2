// The search page, and the marking of a match on the page that a result leads to.

const SITE = new URL("..", import.meta.url);
// Japanese is indexed character by character: see website/search.py.
const JAPANESE = /[\u3005\u3040-\u30ff\u3400-\u9fff]/g;
const GAP = /(?<=[\u3001-\u9fff（）]) | (?=[\u3001-\u9fff（）])/g;
const LIMIT = 30;
const parameters = new URLSearchParams(location.search);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const joined = (text) => text.replace(GAP, "").toLowerCase();

// The best sections, each with a snippet in which the match is marked.
async function find(query) {
  const pagefind = await import(new URL("pagefind/pagefind.js", SITE));
  const { results } = await pagefind.search(query.replace(JAPANESE, " $& "));
  const words = query.toLowerCase().split(/\s+/).filter((word) => word.match(JAPANESE));
  const candidates = words.length ? results : results.slice(0, LIMIT);
  const sections = await Promise.all(candidates.map((result) => result.data()));
  // Pagefind ranks by single characters. Whole words count for more, and most in a heading.
  const count = (text) => words.reduce((sum, word) => sum + joined(text).split(word).length - 1, 0);
  const weight = ({ meta, content }) => 10 * count(meta.title.split("›").pop()) + count(content);
  return sections
    .sort((one, other) => weight(other) - weight(one))
    .map((section) => ({
      ...section,
      snippet: words.length ? around(words, section) : element("p", { innerHTML: section.excerpt }),
    }))
    .filter(({ snippet }) => snippet)
    .slice(0, LIMIT);
}

// A snippet for Japanese words, or null if the section has only their characters, apart.
function around(words, { content }) {
  const text = content.replace(GAP, "");
  if (!words.every((word) => joined(content).includes(word))) return null;
  const at = joined(content).indexOf(words[0]);
  const snippet = element("p", { textContent: `…${text.slice(Math.max(at - 40, 0), at + 100)}…` });
  mark(words, snippet);
  return snippet;
}

function listed({ meta, snippet }, query) {
  const address = new URL(meta.link, SITE);
  const marked = [...snippet.querySelectorAll("mark")].map((each) => each.textContent);
  const bare = [query, ...marked].map((word) => word.replace(/^\p{P}+|\p{P}+$/gu, "").toLowerCase());
  for (const word of new Set(bare)) address.searchParams.append("mark", word);
  const item = element("li");
  item.append(element("a", { href: address, textContent: meta.title }), snippet);
  return item;
}

async function search(form) {
  const typed = () => form.elements.q.value.normalize("NFKC").trim();
  const query = typed();
  const sections = await find(query);
  if (query !== typed()) return; // the reader has typed on
  history.replaceState(null, "", `?${new URLSearchParams({ q: query })}`);
  const { found, none } = form.dataset;
  const count = sections.length ? found.replace("{}", sections.length) : none;
  form.querySelector("output").textContent = query && count;
  document.getElementById("results").replaceChildren(...sections.map((each) => listed(each, query)));
}

// Mark `words` in the section, and return the marks.
function mark(words, section) {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = RegExp(`(${escaped.join("|")})`, "i");
  const walker = document.createTreeWalker(section, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    if (text.parentElement.closest(".math, .exercise, .responsive, details.hide, style")) continue;
    const parts = text.data.split(pattern);
    text.replaceWith(...parts.map((part, n) => (n % 2 ? element("mark", { textContent: part }) : part)));
  }
  return [...section.querySelectorAll("mark")];
}

async function showMatch(words, target) {
  const marks = mark(words, target.closest("section, dl"));
  // The best is in the prose, is the whole query, and is not folded away.
  const cost = (each) =>
    4 * !!each.closest(".cell") +
    2 * (each.textContent.toLowerCase() !== words[0]) +
    !!each.closest("details");
  const [best] = marks.sort((one, other) => cost(one) - cost(other));
  best?.closest("details")?.setAttribute("open", "");
  await window.MathJax?.startup?.promise; // formulas move the text when they are set
  requestAnimationFrame(() => best?.scrollIntoView({ block: "center", behavior: "instant" }));
}

const form = document.querySelector("form#search");
if (form) {
  form.elements.q.value = parameters.get("q") ?? "";
  form.addEventListener("input", () => search(form));
  form.addEventListener("submit", (event) => event.preventDefault());
  search(form);
}

// The theme's button on a phone would open its own search.
for (const button of document.querySelectorAll(".search-button")) {
  button.addEventListener("click", () => location.assign(new URL("search.html", SITE)));
}

const words = parameters.getAll("mark").filter(Boolean);
const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
if (words.length && target) addEventListener("load", () => showMatch(words, target));
