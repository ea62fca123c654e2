// A note with its spans marked, in which words can be selected.
// Offsets are the server's code points. The text is cut by them once, so the browser's UTF-16 units are never counted.

import { make } from "./common.js";

export class Note {
  constructor(element, onSelect) {
    Object.assign(this, { element, onSelect, words: [], pieces: [], anchor: null, cursor: null });
    element.addEventListener("click", (event) => this.#clicked(event));
    document.addEventListener("mouseup", () => this.#dragged());
  }

  // A span has start, end, colour and tag. `focus` is the stretch in question.
  show(text, words, spans, focus) {
    const points = Array.from(text);
    const marks = [...spans, focus].filter(Boolean);
    const cuts = [...new Set([0, points.length, ...words.flat(), ...marks.flatMap((m) => [m.start, m.end])])];
    cuts.sort((a, b) => a - b);
    const lanes = inLanes(spans);
    this.pieces = cuts.slice(1).map((end, index) => {
      const start = cuts[index];
      const covers = (span) => span.start <= start && end <= span.end;
      const node = make(focus && covers(focus) ? "mark" : "span", {}, points.slice(start, end).join(""));
      underline(node, lanes.map((lane) => lane.find(covers)));
      return { start, end, node };
    });
    const drawn = document.createDocumentFragment();
    for (const { end, node } of this.pieces) {
      drawn.append(node, ...spans.filter((span) => span.end === end).map(tag));
    }
    this.element.replaceChildren(drawn);
    Object.assign(this, { points, words, focus, anchor: null, cursor: null });
    const first = this.element.querySelector("mark");
    this.element.scrollTop = first ? first.offsetTop - this.element.clientHeight / 2 : 0;
  }

  get selection() {
    if (this.anchor === null) return null;
    return [this.words[Math.min(this.anchor, this.cursor)][0], this.words[Math.max(this.anchor, this.cursor)][1]];
  }

  quote(start, end) {
    return this.points.slice(start, end).join("");
  }

  move(by, extend) {
    const from = this.words.findIndex(([, end]) => end > (this.focus?.start ?? 0));
    const to = this.cursor === null ? from : Math.max(0, Math.min(this.words.length - 1, this.cursor + by));
    if (to < 0) return;
    this.select(extend ? (this.anchor ?? to) : to, to);
    this.pieces.find((piece) => piece.start === this.words[to][0]).node.scrollIntoView({ block: "nearest" });
  }

  select(anchor = null, cursor = null) {
    Object.assign(this, { anchor, cursor });
    const [from, to] = this.selection ?? [0, 0];
    for (const { start, end, node } of this.pieces) node.classList.toggle("picked", from <= start && end <= to);
    this.onSelect();
  }

  #wordsIn(pieces) {
    if (!pieces.length) return [];
    const [from, to] = [pieces[0].start, pieces.at(-1).end];
    return this.words.flatMap(([start, end], index) => (start < to && from < end ? [index] : []));
  }

  #clicked(event) {
    if (this.justDragged) return;
    const [word] = this.#wordsIn(this.pieces.filter((piece) => piece.node === event.target));
    if (word === undefined) return this.select();
    const isSecondTap = this.anchor !== null && (event.shiftKey || this.anchor === this.cursor);
    this.select(isSecondTap ? this.anchor : word, word);
  }

  #dragged() {
    const native = getSelection();
    this.justDragged = !native.isCollapsed && native.getRangeAt(0).intersectsNode(this.element);
    if (!this.justDragged) return;
    const words = this.#wordsIn(this.pieces.filter((piece) => holdsPart(native.getRangeAt(0), piece.node.firstChild)));
    native.removeAllRanges();
    this.select(words[0], words.at(-1));
  }
}

// A range that ends at a text's first edge, or starts at its last, touches it and holds none of it.
function holdsPart(range, text) {
  const atEdge =
    (range.endContainer === text && range.endOffset === 0) ||
    (range.startContainer === text && range.startOffset === text.length);
  return range.intersectsNode(text) && !atEdge;
}

// Spans that overlap get a line each.
function inLanes(spans) {
  const lanes = [];
  for (const span of [...spans].sort((a, b) => a.start - b.start || b.end - a.end)) {
    const free = lanes.find((lane) => lane.at(-1).end <= span.start);
    free ? free.push(span) : lanes.push([span]);
  }
  return lanes;
}

function underline(node, spans) {
  if (!spans.some(Boolean)) return;
  const line = (span, lane) => span && `linear-gradient(${span.colour} 0 0) 0 calc(1.2em + ${4 * lane}px) / 100% 2.5px no-repeat`;
  node.style.setProperty("--lines", spans.map(line).filter(Boolean).join(", "));
  node.style.paddingBottom = `${4 * spans.findLastIndex(Boolean) + 4}px`;
}

// The tag's words are drawn by CSS, so that they are never selected or read as part of the note.
function tag(span) {
  const node = make("i", { className: "tag" });
  node.dataset.tag = span.tag;
  node.style.setProperty("--colour", span.colour);
  return node;
}
