"use strict";

// What the page was opened with. It stands after the # of the address, which a browser never sends.
const SETTINGS = new URLSearchParams(location.hash.slice(1));

// Rejects with the service's own reason.
async function ask(path, parameters = [], signal = undefined) {
  const headers = SETTINGS.has("token") ? { Authorization: `Bearer ${SETTINGS.get("token")}` } : {};
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, { headers, signal });
  if (!response.ok) throw new Error((await response.json()).error);
  return response.headers.get("Content-Type") === "application/json" ? response.json() : response.arrayBuffer();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
