"""Opens each kind of page in Chromium, wide and narrow, and measures what a reader would see."""

import html
import json
import re
import subprocess

import pytest

# The pages go into frames, as a window of Chromium cannot be as narrow as a phone.
MEASURE = """
const faults = [];
for (const frame of document.querySelectorAll("iframe")) {
  const page = frame.contentDocument, fault = (text) => faults.push(`${frame.width} wide: ${text}`);
  if (page.documentElement.scrollWidth > frame.width) fault("the page scrolls sideways");
  if (!page.querySelector("svg")) fault("there is no picture");
  for (const svg of page.querySelectorAll("svg")) {
    const all = svg.getBoundingClientRect();
    if (all.width < 0.5 * svg.viewBox.baseVal.width) fault(`${svg.ariaLabel} is too small to read`);
    const texts = [...svg.querySelectorAll("text")].filter((text) => text.textContent);
    texts.forEach((text, k) => {
      const a = text.getBoundingClientRect();
      if (a.left < all.left - 1 || a.right > all.right + 1 || a.top < all.top - 1 || a.bottom > all.bottom + 1)
        fault(`${text.textContent} is cut off`);
      for (const other of texts.slice(0, k)) {
        const b = other.getBoundingClientRect();
        if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3)
          fault(`${text.textContent} overlaps ${other.textContent}`);
      }
    });
  }
}
document.body.textContent = JSON.stringify(faults);
"""

GRID = {"kind": "deposit", "positions": "x", "cells": 12, "lower": 0, "upper": 1, "boundary": "open"}
RESULTS = {
    "cube": GRID,
    "map": {**GRID, "positions": ["x/0", "x/1"], "weights": "55 - 4.8e5 * (x[0] > 0.5)", "normalize": "density"},
    "spectrum": {"kind": "histogram", "axes": {"column": "x/0", "bins": 50}, "weights": "exp(-20 * x[0]) * (i - 1)"},
    "slots": {"kind": "scatter", "index": "i", "values": "w", "size": 12},
}


def faults_of(page):
    text = html.escape(page.read_text())
    frames = "".join(f'<iframe width="{width}" frameborder="0" srcdoc="{text}"></iframe>' for width in (1400, 800, 380))
    wrapper = page.with_name("wrapper.html")
    wrapper.write_text(f'<meta charset="utf-8">{frames}<script>onload = () => {{{MEASURE}}}</script>')
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    profile = f"--user-data-dir={page.parent / 'profile'}"
    done = subprocess.run(["chromium", *options, profile, wrapper.as_uri()], capture_output=True, text=True, check=True)
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", done.stdout, re.DOTALL)[1]))


@pytest.mark.parametrize(
    "command, page",
    [
        ("report out.h5 -o page.html", "page.html"),
        ("report out.h5 ./out.h5 -o page.html", "page.html"),
        ("sweep --set rows=1000 --vary slots=1,30,1000,30000,1e6 -o sweep", "sweep/sweep.html"),
    ],
)
def test_nothing_overlaps_or_is_cut_off(app, command, page):
    app.run(RESULTS, compare={"repeats": 2})
    done = app.call(*command.split())
    assert done.returncode == 0, done.stderr
    assert faults_of(app.folder / page) == []
