// A tab whose rows open into their matches. `kind` says how its rows read: see claims.js.
class Overview {
  #kind;
  #rows;
  #scroller;
  #search;
  #passing = [];
  #chosen;
  #status = "";

  keys = {
    ...stepKeys((by) => this.#step(by)),
    enter: () => this.#chosen && this.#open(this.#chosen),
    "/": () => this.#search.focus(),
  };

  constructor(kind) {
    this.#kind = kind;
    this.#rows = content[kind.tab];
    for (const row of this.#rows) {
      row.matches = row.matches.map((place) => content.matches[place]);
      row.text = searchable(kind.words(row).join(" "));
    }
    this.#scroller = new Scroller(this.#part(".scroller"), (row) => this.#line(row));
    this.#part(".columns").append(...Object.keys(kind.columns).map((name) => element("small", {}, name)));
    this.#part(".statuses").append(...this.#statusButtons());
    this.#search = this.#part("[type=search]");
    this.#search.oninput = () => this.show();
  }

  show() {
    const words = wordsIn(this.#search);
    const found = this.#rows.filter((row) => words.every((word) => row.text.includes(word)));
    const withStatus = (status) => found.filter((row) => !status || row.status === status);
    for (const button of this.#part(".statuses").children) {
      button.ariaPressed = button.value === this.#status;
      button.lastChild.textContent = withStatus(button.value).length.toLocaleString("en");
    }
    this.#passing = withStatus(this.#status);
    this.#part("output").value = `${this.#passing.length.toLocaleString("en")} of ${counted(this.#rows.length, "row")}.`;
    this.#scroller.fill(this.#passing);
    this.#choose(this.#passing.includes(this.#chosen) ? this.#chosen : this.#passing[0]);
  }

  #part(selector) {
    return $(this.#kind.tab).querySelector(selector);
  }

  #statusButtons() {
    const present = this.#kind.statuses?.filter((status) => this.#rows.some((row) => row.status === status));
    return (present ? ["", ...present] : []).map((status) => {
      const onclick = () => {
        this.#status = status;
        this.show();
      };
      const button = element("button", { value: status, onclick }, `${status || "all"} `, element("b"));
      button.dataset.status = status;
      return button;
    });
  }

  #line(row) {
    const cells = Object.values(this.#kind.columns).map((cell) => element("div", {}, ...[cell(row)].flat()));
    return element("div", { className: "row", ariaCurrent: row === this.#chosen, onclick: () => this.#open(row) }, ...cells);
  }

  #choose(row) {
    this.#chosen = row;
    this.#scroller.reveal(row);
  }

  #step(by) {
    document.activeElement.blur(); // or Enter would press the button that has the focus
    this.#choose(this.#passing[this.#passing.indexOf(this.#chosen) + by] ?? this.#chosen);
  }

  #open(row) {
    this.#chosen = row;
    showTab("matches", { from: this.#kind.tab, matches: row.matches, describe: () => this.#kind.describe(row) });
  }
}
