"use strict";

// Hides the rows, failures and charts that lack a word of the filter.
document.getElementById("filter").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const element of document.querySelectorAll(".named")) {
    const text = element.textContent.toLowerCase();
    element.hidden = !words.every((word) => text.includes(word));
  }
  for (const matrix of document.querySelectorAll(".matrix")) {
    matrix.hidden = matrix.querySelector(".named:not([hidden])") === null;
  }
});
