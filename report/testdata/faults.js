// Returns what is wrong with the report that the browser shows.
(() => {
  const faults = [];
  const ours = new Set(`html head meta link title style body header nav main section aside h1 h2 h3 h4 p a b bdi
    strong span div ul li figure figcaption details summary table thead tbody tr th td pre
    svg g path text rect circle`.split(/\s+/));
  for (const e of document.querySelectorAll("*")) {
    if (!ours.has(e.localName) || e.getAttributeNames().some((name) => name.startsWith("on"))) {
      faults.push("foreign element: " + e.outerHTML.slice(0, 80));
    }
  }

  for (const folded of document.querySelectorAll("details")) folded.open = true;
  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.push(`overflow: the page is ${root.scrollWidth} pixels wide`);

  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode;
    if (node.parentElement.closest("svg, pre")) continue;
    for (const number of node.data.matchAll(/(?<![\p{L}\d.-])[-+−]?\d[\d.,]*\d(e[-+]\d+)?%?/gu)) {
      const range = new Range();
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      const tops = [...range.getClientRects()].filter((box) => box.width > 0).map((box) => box.top);
      if (Math.max(...tops) - Math.min(...tops) > 5) faults.push(`number wraps: ${number[0]} in ${node.data.slice(0, 40)}`);
    }
  }
  for (const figure of document.querySelectorAll(".headlines b")) {
    if (figure.scrollWidth > figure.clientWidth) faults.push("figure overflows: " + figure.textContent);
  }

  const charts = document.querySelectorAll("svg.chart");
  if (charts.length === 0) faults.push("no figures");
  for (const chart of charts) {
    chart.style.fontFamily = '"DejaVu Sans", Verdana, sans-serif'; // wider than the font that was measured
    const frame = chart.getBoundingClientRect();
    const name = chart.ariaLabel?.slice(0, 40);
    if (!name) faults.push("no text alternative: " + chart.parentNode.textContent.slice(0, 40));
    if (frame.width < 290 || frame.height < 60) faults.push("small figure: " + name);

    const slack = 2.5; // a label's box has room above and below its letters
    const labels = [...chart.querySelectorAll("text")].map((e) => [e.textContent, e.getBoundingClientRect()]);
    labels.forEach(([text, a], i) => {
      if (Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom) > slack) {
        faults.push(`label outside: ${text} in ${name}`);
      }
      for (const [other, b] of labels.slice(0, i)) {
        if (Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top - slack, b.bottom - a.top - slack) > 0.5) {
          faults.push(`labels overlap: ${text} and ${other} in ${name}`);
        }
      }
    });
  }
  return faults.slice(0, 20);
})();
