// The form of an exercise: a box to type in, or a button for each choice.

import { verdict } from "./marking.js";

for (const form of document.querySelectorAll(".exercise form")) {
  const rules = JSON.parse(form.dataset.rules);
  const output = form.querySelector("output");

  form.addEventListener("input", () => output.replaceChildren());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const attempt = (form.elements.answer ?? event.submitter).value.trim();
    const text = attempt ? (verdict(attempt, rules) ?? form.dataset.notANumber) : form.dataset.empty;
    output.className = text === rules.known[0].verdict ? "right" : "wrong";
    output.replaceChildren(...text.split("`").map((part, place) => (place % 2 ? code(part) : part)));
    for (const choice of form.querySelectorAll(".choice")) {
      choice.setAttribute("aria-pressed", choice === event.submitter);
    }
  });
}

function code(text) {
  return Object.assign(document.createElement("code"), { textContent: text });
}
