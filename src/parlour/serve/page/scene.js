// A game's picture, with a number on each object.

import { make } from "./parts.js";

function area({ polygons }) {
  const points = polygons.join(" ").split(" ").map(Number);
  const [width, height] = [0, 1].map((axis) => {
    const along = points.filter((_, at) => at % 2 === axis);
    return Math.max(...along) - Math.min(...along);
  });
  return width * height;
}

// `pick` is called with the place of an object that is clicked.
export function scene({ photo, size: [width, height], objects }, pick) {
  const shapes = objects.map(({ polygons, label: { x, y, anchor } }, place) =>
    make("g", { onclick: () => pick(place) },
      polygons.map((points) => make("polygon", { points })),
      make("line", { x1: x, y1: y, x2: anchor[0], y2: anchor[1] })));
  const numbers = objects.map(({ label: { x, y, radius } }, place) =>
    make("g", { class: "number", onclick: () => pick(place) },
      make("circle", { cx: x, cy: y, r: radius }),
      make("text", { x, y, "font-size": 1.3 * radius }, place + 1)));
  const largestFirst = [...objects.keys()].sort((a, b) => area(objects[b]) - area(objects[a])); // so that each can be clicked
  const picture = make("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The scene" },
    make("image", { href: photo, width, height }), largestFirst.map((place) => shapes[place]), numbers);

  picture.show = ({ belief, guess, target }, canPick) => {
    picture.classList.toggle("can-pick", canPick);
    shapes.forEach((shape, place) => {
      shape.setAttribute("fill-opacity", 0.55 * belief[place]);
      shape.classList.toggle("target", place === target);
      shape.classList.toggle("guess", place === guess && place !== target);
    });
  };
  return picture;
}
