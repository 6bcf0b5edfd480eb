// Pan, zoom and expand in place for the lineage graph. The server draws it, and without this script its links still work.
"use strict";
(() => {
  const frame = document.getElementById("graph");
  const [LEAST, LEGIBLE, MOST, STEP] = [0.03, 0.65, 3, 80];
  const view = { x: 0, y: 0, scale: 1 }; // the drawing's point at the frame's top left corner
  const svg = () => frame.querySelector("svg");
  const size = (name) => Number(svg().getAttribute(name));
  const placeOf = (node) => node.transform.baseVal[0].matrix;

  function show() {
    const box = [view.x, view.y, frame.clientWidth / view.scale, frame.clientHeight / view.scale];
    svg().setAttribute("viewBox", box.join(" "));
  }

  function pan(right, down) {
    view.x += right / view.scale;
    view.y += down / view.scale;
    show();
  }

  function zoom(factor, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
    pan(x, y);
    view.scale = Math.min(MOST, Math.max(LEAST, view.scale * factor));
    pan(-x, -y);
  }

  function centre(x, y, scale) {
    Object.assign(view, { x, y, scale });
    pan(-frame.clientWidth / 2, -frame.clientHeight / 2);
  }

  function fit() {
    const scale = Math.min(1.1, frame.clientWidth / size("width"), frame.clientHeight / size("height"));
    centre(size("width") / 2, size("height") / 2, scale);
  }

  // What is too large to read whole opens at its subject.
  function open() {
    fit();
    if (view.scale >= LEGIBLE) {
      if (frame.querySelector(".more")) return;
      frame.style.height = `${Math.min(frame.clientHeight, size("height") * view.scale + 60)}px`;
      return fit();
    }
    const node = document.getElementById(location.hash.slice(1)) || frame.querySelector(".subject");
    const { e, f } = placeOf(frame.contains(node) ? node : frame.querySelector(".subject"));
    const scale = 0.8;
    const within = (wanted, whole, seen) =>
      whole < seen / scale ? whole / 2 : Math.min(Math.max(wanted, seen / scale / 2), whole - seen / scale / 2);
    centre(within(e + 75, size("width"), frame.clientWidth), within(f + 42, size("height"), frame.clientHeight), scale);
  }

  function reveal(element) {
    const [inner, outer] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
    const beyond = (low, high) => Math.min(0, inner[low] - outer[low] - 40) || Math.max(0, inner[high] - outer[high] + 40);
    pan(beyond("left", "right"), beyond("top", "bottom"));
  }

  // The expanded node stays where it is, whatever the new layout does with it.
  async function expand(link) {
    const [address, id] = [link.getAttribute("href"), link.closest(".node").id];
    if (frame.hasAttribute("aria-busy")) return;
    frame.setAttribute("aria-busy", "true");
    try {
      const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
      const { e, f } = placeOf(document.getElementById(id));
      const place = placeOf(page.getElementById(id));
      view.x += place.e - e;
      view.y += place.f - f;
      svg().replaceWith(page.querySelector("#graph svg"));
      for (const part of ["#listing", "#expanded", ".steps"]) {
        document.querySelector(part).replaceWith(page.querySelector(part));
      }
      history.replaceState(null, "", address);
      show();
      document.getElementById(id).querySelector(".box").focus({ preventScroll: true });
    } catch {
      location.assign(address); // the page then says what went wrong
    } finally {
      frame.removeAttribute("aria-busy");
    }
  }

  function light(event) {
    const id = event.target.closest(".node")?.id.replace("node-", "");
    for (const arrow of frame.querySelectorAll(".arrow")) {
      arrow.classList.toggle("lit", arrow.dataset.source === id || arrow.dataset.target === id);
    }
  }

  const keys = {
    ArrowLeft: () => pan(-STEP, 0),
    ArrowRight: () => pan(STEP, 0),
    ArrowUp: () => pan(0, -STEP),
    ArrowDown: () => pan(0, STEP),
    "+": () => zoom(1.25),
    "=": () => zoom(1.25),
    "-": () => zoom(0.8),
    0: fit,
  };
  frame.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  for (const button of document.querySelectorAll(".zoom button")) {
    button.addEventListener("click", () => keys[button.dataset.key]());
  }

  // A plain wheel still scrolls the page. A pinch on a touchpad comes as a wheel with Ctrl.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    zoom(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), event.clientX - left, event.clientY - top);
  }, { passive: false });

  let [held, dragged] = [null, false];
  frame.addEventListener("dragstart", (event) => event.preventDefault());
  frame.addEventListener("pointerdown", (event) => {
    [held, dragged] = [event.button === 0 ? event : null, false];
  });
  window.addEventListener("pointermove", (event) => {
    if (held?.pointerId !== event.pointerId) return;
    const [right, down] = [held.clientX - event.clientX, held.clientY - event.clientY];
    if (!dragged && Math.hypot(right, down) < 4) return;
    [held, dragged] = [event, true];
    pan(right, down);
  });
  for (const name of ["pointerup", "pointercancel"]) window.addEventListener(name, () => (held = null));

  frame.addEventListener("click", (event) => {
    const more = event.target.closest(".more");
    if (dragged && event.detail) {
      event.preventDefault();
    } else if (more && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      expand(more);
    }
  });
  frame.addEventListener("pointerover", light);
  frame.addEventListener("focusin", (event) => {
    light(event);
    if (event.target !== frame && event.target.matches(":focus-visible")) reveal(event.target);
  });
  window.addEventListener("resize", show);

  frame.classList.add("live");
  document.querySelector(".zoom").hidden = document.getElementById("keys").hidden = false;
  open();
})();
