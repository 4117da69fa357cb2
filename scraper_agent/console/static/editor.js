// Keeps the line numbers in step with the text, and selects the line of a mistake. The editor works without this.
const text = document.getElementById("text");
const gutter = document.querySelector(".gutter");

text.addEventListener("input", () => {
  const count = text.value.split("\n").length;
  if (count === gutter.children.length) return;
  gutter.replaceChildren(...Array.from({ length: count }, () => document.createElement("span")));
  text.rows = count + 1;
});

for (const link of document.querySelectorAll("a[data-line]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const lines = text.value.split("\n").slice(0, link.dataset.line);
    const end = lines.join("\n").length;
    text.focus({ preventScroll: true });
    text.setSelectionRange(end - lines.at(-1).length, end);
    gutter.children[lines.length - 1].scrollIntoView({ block: "center" });
  });
}
