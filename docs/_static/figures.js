// Show the view that website/figures.py drew for the present setting of a figure's controls.

for (const figure of document.querySelectorAll("figure.responsive")) {
  const views = JSON.parse(figure.querySelector("script").textContent);
  const form = figure.querySelector("form");
  const view = figure.querySelector(".view");

  const show = () => {
    view.innerHTML = views[[...new FormData(form).values()].join()];
    // A view ends in a sentence, which a screen reader announces from the output.
    figure.querySelector("output").replaceChildren(view.lastElementChild);
    for (const slider of form.querySelectorAll("[type=range]")) {
      const option = JSON.parse(slider.dataset.options)[slider.value];
      slider.setAttribute("aria-valuetext", option);
      slider.parentElement.querySelector("b").textContent = option;
    }
  };
  form.addEventListener("input", show);
  form.addEventListener("submit", (event) => event.preventDefault());
  show();
}
