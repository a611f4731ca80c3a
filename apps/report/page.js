const { charts, downloads } = JSON.parse(document.getElementById("data").textContent);

function save(name, text, type) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
}

for (const button of document.querySelectorAll("[data-table]")) {
  const { table, kind } = button.dataset;
  button.onclick = () => save(`table-${Number(table) + 1}.${kind}`, downloads[table][kind], "text/plain");
}

for (const button of document.querySelectorAll("[data-svg]")) {
  const number = Number(button.dataset.svg);
  button.onclick = async () => {
    const svg = await Plotly.toImage(charts[number], { format: "svg", width: 720, height: 440, imageDataOnly: true });
    save(`chart-${number + 1}.svg`, svg, "image/svg+xml");
  };
}

// One at a time, so that the page can be read while the rest are drawn.
(async () => {
  for (const place of document.querySelectorAll("[data-chart]")) {
    const { data, layout } = charts[place.dataset.chart];
    await Plotly.newPlot(place, data, layout, { responsive: true, displayModeBar: false });
    await new Promise((resolve) => setTimeout(resolve));
  }
  document.body.dataset.drawn = "true";
})();
