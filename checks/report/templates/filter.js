const controls = document.querySelector("form");
const claims = [...document.querySelectorAll("article")];
const tidy = (text) => text.toLowerCase().split(/\s+/).join(" ").trim();

function applyFilter() {
  const phrase = tidy(controls.phrase.value);
  const wanted = [controls.kind.value, controls.verdict.value].filter(Boolean);
  for (const claim of claims) {
    const tags = claim.dataset.tags.split(" ");
    const fits = wanted.every((tag) => tags.includes(tag));
    claim.hidden = !(fits && tidy(claim.dataset.words).includes(phrase));
  }
  for (const text of document.querySelectorAll(".text")) {
    text.hidden = !text.querySelector("article:not([hidden])");
  }
  const shown = claims.filter((claim) => !claim.hidden).length;
  controls.shown.value = `${shown} of ${claims.length}`;
}

// A link to a claim shows its evidence, even if the filter had hidden it.
function reveal(hash) {
  const claim = document.getElementById(hash.slice(1));
  if (!claims.includes(claim)) return;
  if (claim.hidden) {
    controls.reset();
    applyFilter();
  }
  claim.querySelector("details").open = true;
}

controls.hidden = false;
controls.addEventListener("submit", (event) => event.preventDefault());
controls.addEventListener("input", () => {
  applyFilter();
  const list = document.getElementById("claims");
  if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
});
document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
applyFilter();
reveal(location.hash);
