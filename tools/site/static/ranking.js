// Sphinx ranks a module above a lesson that teaches its subject. A learner wants the lesson first.
// Scorer is Sphinx's own, and exists on the search page alone.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Scorer === "undefined") return;
  Scorer.objPrio[0] = 0;
  Scorer.score = ([page, , , , score]) => score + (page.startsWith("notebooks/") ? 10 : 0);
});
