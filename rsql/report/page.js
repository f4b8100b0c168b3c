for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
    const numeric = heading.classList.contains("number");
    const was = heading.getAttribute("aria-sort");
    const descending = was ? was === "ascending" : numeric;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

    const text = (row) => row.cells[heading.cellIndex].textContent;
    const number = (row) => parseFloat(text(row).replaceAll(",", "")) || 0;
    const compare = (a, b) => (numeric ? number(a) - number(b) : text(a).localeCompare(text(b)));
    const body = heading.closest("table").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => (descending ? compare(b, a) : compare(a, b))));
  });
}
