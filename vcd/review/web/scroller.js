// A long list. Only the lines in view exist as elements, however many there are.
const LINE_HEIGHT = 48;

class Scroller {
  #box;
  #drawLine;
  #lines = [];

  constructor(box, drawLine) {
    this.#box = box;
    this.#drawLine = drawLine;
    box.onscroll = () => this.draw();
    addEventListener("resize", () => this.draw());
  }

  fill(lines) {
    this.#lines = lines;
    this.#box.firstElementChild.style.height = `${lines.length * LINE_HEIGHT}px`;
  }

  // Scrolls no further than it takes to show the line and its neighbours.
  reveal(line) {
    const top = this.#lines.indexOf(line) * LINE_HEIGHT;
    const lowest = top + 2 * LINE_HEIGHT - this.#box.clientHeight;
    this.#box.scrollTop = Math.min(top - LINE_HEIGHT, Math.max(this.#box.scrollTop, lowest));
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.#box.scrollTop / LINE_HEIGHT) - 5);
    const inView = this.#lines.slice(first, first + Math.ceil(innerHeight / LINE_HEIGHT) + 10);
    this.#box.firstElementChild.replaceChildren(...inView.map((line, n) => {
      const drawn = this.#drawLine(line);
      drawn.style = `top:${(first + n) * LINE_HEIGHT}px;height:${LINE_HEIGHT}px`;
      return drawn;
    }));
  }
}
