// Each side's sound. Only a click or a key starts it, and one side plays at a time.
let heard = null;

const soundOf = (match, side) => content.sounds[match.key]?.[side] ?? {};

function showSounds(match) {
  const isMute = SIDES.every((side) => soundOf(match, side).trouble === "no sound");
  for (const side of SIDES) {
    const { span, trouble } = soundOf(match, side);
    $(`${side}-listen`).hidden = !span;
    $(`${side}-listen`).title = span ? span.map(clock).join(" – ") : "";
    const isPlain = ["no sound", "silent here"].includes(trouble);
    $(`${side}-unheard`).hidden = !trouble || isMute;
    $(`${side}-unheard`).textContent = isPlain ? trouble : "sound cannot be read";
    $(`${side}-unheard`).title = trouble ?? "";
  }
}

function stopSound() {
  $("sound").pause();
  heard = null;
  $("playhead").hidden = true;
  for (const side of SIDES) $(`${side}-listen`).ariaPressed = false;
}

function playInTurn(sides) {
  stopSound();
  const [side, ...later] = sides.filter((each) => current && soundOf(current, each).span);
  if (!side) return;
  heard = side;
  $(`${side}-listen`).ariaPressed = true;
  Object.assign($("sound"), { src: pictureOf(current, `${side}.m4a`), onended: () => playInTurn(later) });
  $("sound").play().then(movePlayhead, () => {}); // stepping on before it starts is no error
}

const toggleSound = (side) => (heard === side ? stopSound() : playInTurn([side]));

function movePlayhead() {
  if (!heard || $("spectrograms").hidden) return;
  const played = $("sound").currentTime / $("sound").duration || 0;
  const share = current.backwards && heard === "query" ? 1 - played : played;
  Object.assign($("playhead"), { hidden: false, className: heard, style: `left:${100 * share}%` });
  requestAnimationFrame(movePlayhead);
}
