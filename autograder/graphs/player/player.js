// Defines the player's element under the name `tag`. Whatever comes from a run is set as text, never as markup.
function definePlayer(tag) {
  if (customElements.get(tag)) return;

  const make = (name, className, ...children) => {
    const element = Object.assign(document.createElement(name), { className });
    element.append(...children);
    return element;
  };

  const labelled = (element, label) => Object.assign(element, { title: label, ariaLabel: label });
  const button = (text, label, onclick) => Object.assign(labelled(make("button", "", text), label), { onclick });

  const unpack = async (packed) => {
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  };

  const note = ([tone, heading, lines]) =>
    make("div", `note ${tone}`, make("div", "heading", heading),
      ...lines.map(([label, text]) => make("div", "line", label && make("b", "", `${label} `), text)));

  const cell = ({ tone = "", remark, lines }) =>
    make("td", tone, ...lines.map(([text, kind]) => make("div", `line ${kind}`, text)),
      remark ? make("div", "remark", remark) : "");

  const table = ({ heads, rows, more }) =>
    make("table", "",
      make("thead", "", make("tr", "", make("th", "key", "key"),
        ...heads.map(([name, aside]) => make("th", "", name, " ", make("small", "", aside))))),
      make("tbody", "", ...rows.map(([key, ...cells]) => make("tr", "", make("th", "key", key), ...cells.map(cell)))),
      more ? make("caption", "", `and ${more} more keys`) : "");

  // Scrolls `pane`, and never the page, so that `element` is in view.
  const reveal = (pane, element, top = 8) => {
    if (!element) return;
    const outer = pane.getBoundingClientRect(), inner = element.getBoundingClientRect();
    const shift = (before, after) => Math.min(before, Math.max(after, 0));
    pane.scrollBy(shift(inner.left - outer.left - 8, inner.right - outer.right + 8),
      shift(inner.top - outer.top - top, inner.bottom - outer.bottom + 8));
  };

  customElements.define(tag, class extends HTMLElement {
    async connectedCallback() {
      this.loading ??= unpack(this.dataset.run).then((run) => this.build(run));
    }

    build(run) {
      this.run = run;
      const last = run.frames.length - 1;
      this.slider = labelled(Object.assign(make("input", ""), { type: "range", max: last }), "Step");
      this.slider.oninput = () => this.show(this.slider.valueAsNumber);
      this.back = button("‹ Back", "Previous step (left arrow)", () => this.show(this.at - 1));
      this.next = button("Next ›", "Next step (right arrow)", () => this.show(this.at + 1));
      const whole = button("Full values", "Show long values in full", () => {
        whole.ariaPressed = this.player.classList.toggle("whole");
      });
      whole.ariaPressed = false;
      for (const part of ["count", "caption", "diagram", "notes", "state"]) this[part] = make("div", part);
      this.caption.ariaLive = "polite";
      this.player = make("div", "player",
        make("div", "bar", this.back, this.next, this.slider, this.count, whole,
          button("Save", "Save as one HTML file", () => this.save())),
        this.caption, this.diagram, make("div", "panes", this.notes, this.state));
      Object.assign(this.player, { tabIndex: 0, role: "group", ariaLabel: "A run, step by step" });
      this.player.onkeydown = (event) => {
        const to = { ArrowLeft: this.at - 1, ArrowRight: this.at + 1, Home: 0, End: last }[event.key];
        if (to === undefined || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        // JupyterLab has commands of its own on these keys.
        event.stopPropagation();
        this.show(to);
      };
      if (run.svg) {
        const svg = new DOMParser().parseFromString(run.svg, "image/svg+xml").documentElement;
        const [width, height] = ["width", "height"].map((side) => +svg.getAttribute(side));
        const scale = Math.min(1, Math.max(0.8, 220 / height));
        svg.style = `max-width:${width * scale}px;min-width:${width * 0.75}px`;
        this.diagram.append(svg);
      }
      this.attachShadow({ mode: "open" }).append(make("style", "", run.style), this.player);
      this.fit();
      this.show(run.opening);
    }

    // As high as the fullest step needs, so that the page stands still while one steps.
    fit() {
      const most = this.player.offsetHeight;
      if (!most || this.run.frames.length > 40) return;
      this.player.style.height = "auto";
      let needed = 0;
      for (let at = 0; at < this.run.frames.length && needed < most; at++) {
        this.show(at);
        needed = Math.max(needed, this.player.offsetHeight + 2);
      }
      this.player.style.height = `${Math.min(needed, most)}px`;
    }

    show(wanted) {
      const { frames, count } = this.run;
      this.at = this.slider.value = Math.max(0, Math.min(wanted, frames.length - 1));
      const frame = frames[this.at];
      this.back.ariaDisabled = this.at === 0;
      this.next.ariaDisabled = this.at === frames.length - 1;
      this.slider.ariaValueText = this.count.textContent = `${frame.number} of ${count}`;
      this.player.dataset.tone = frame.tone;
      this.caption.replaceChildren(
        ...frame.title.split("`").map((part, at) => (at % 2 ? make("code", "", part) : part)),
        frame.skipped ? make("small", "", ` after ${frame.skipped} steps that are left out`) : "");
      this.notes.replaceChildren(...frame.notes.map(note));
      this.state.replaceChildren(table(frame));
      this.mark(frame, frames.slice(0, this.at));
      this.notes.scrollTop = this.state.scrollTop = 0;
      reveal(this.state, this.state.querySelector("td.changed .remark, td.lost .remark"), 30);
      reveal(this.diagram, this.diagram.querySelector("g.now") ?? this.diagram.querySelector("g.inside"));
    }

    mark(frame, earlier) {
      const classes = {};
      const set = (ids, name) => ids.forEach((id) => (classes[id] = name));
      const edges = (one) => one.edges.map((ends) => ends.join("_"));
      for (const one of earlier) set([...one.nodes, ...one.inside, ...edges(one)], "past");
      set(frame.inside, "inside");
      set([...frame.nodes, ...edges(frame)], "now");
      for (const shape of this.diagram.querySelectorAll("[data-id]")) {
        // An arrow that points against the flow is drawn from its target to its source.
        const ends = shape.dataset.id.split("_");
        if (shape.hasAttribute("marker-start")) ends.reverse();
        shape.setAttribute("class", classes[ends.join("_")] ?? "");
      }
    }

    save() {
      const script = make("script", "", `(${definePlayer})("${tag}")`);
      const page = new Blob([this.run.page, this.outerHTML, script.outerHTML], { type: "text/html" });
      const link = Object.assign(make("a", ""), { href: URL.createObjectURL(page), download: "run.html" });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    }
  });
}
