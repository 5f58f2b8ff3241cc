// Appended to a report by report_test.cpp: works the page as a user would, and records what it shows.

const press = (key) => dispatchEvent(new KeyboardEvent('keydown', {key}));
const rowNames = () => [...document.querySelectorAll('.name')].map((cell) => cell.textContent);

function colourAtCentre() {
  const canvas = document.querySelector('canvas');
  // Beside the box of values that a zoomed pixel shows.
  return [...canvas.getContext('2d').getImageData(canvas.width / 2 + 34, canvas.height / 2, 1, 1).data];
}

async function drive() {
  const seen = {verdict: byId('verdict').textContent, rows: rowNames()};
  await selectRow(table.selected);
  seen.unpacked = unpacked.size;
  seen.markup = document.querySelectorAll('b, img').length;
  seen.messages = byId('messages').textContent;
  press('w');
  seen.readout = byId('readout').textContent;
  press('2');
  seen.test = colourAtCentre();
  press(' ');
  seen.reference = colourAtCentre();
  press('[');
  seen.darker = colourAtCentre();
  press('ArrowDown');
  seen.second = byId('row-name').textContent;
  document.querySelectorAll('thead th')[1].click();
  seen.sorted = rowNames();
  return seen;
}

pageIsWhole.then(drive).catch((error) => ({error: String(error)})).then((seen) => {
  document.documentElement.textContent = `SEEN ${JSON.stringify(seen).replace(/[<>&]/g,
    (c) => `\\u00${c.charCodeAt(0).toString(16)}`)} END`;
});
