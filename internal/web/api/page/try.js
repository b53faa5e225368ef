// Sends an operation's form as a real request, and shows the answer.
"use strict";

function requestOf(form) {
  let path = form.dataset.path;
  const query = new URLSearchParams();
  const options = { method: form.dataset.method };
  for (const input of form.querySelectorAll("input")) {
    if (input.value === "") continue;
    if (input.dataset.in === "path") path = path.replace(`{${input.name}}`, encodeURIComponent(input.value));
    else if (input.dataset.in === "query") query.set(input.name, input.value);
    else (options.body ??= new FormData()).set(input.name, input.files?.[0] ?? input.value);
  }
  const text = form.querySelector("textarea");
  if (!options.body && text?.value.trim()) {
    options.body = text.value;
    options.headers = { "Content-Type": text.dataset.type };
  }
  return new Request(`${path}?${query}`, options);
}

async function bodyOf(response) {
  const name = response.headers.get("Content-Disposition")?.split("UTF-8''")[1];
  if (name) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.textContent = link.download = decodeURIComponent(name);
    return link;
  }
  const json = response.headers.get("Content-Type")?.includes("json");
  return json ? JSON.stringify(await response.json(), null, 2) : response.text();
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const output = event.target.querySelector("output");
  output.textContent = "…";
  try {
    const response = await fetch(requestOf(event.target));
    output.replaceChildren(`${response.status} ${response.statusText}\n`, await bodyOf(response));
  } catch (error) {
    output.textContent = error;
  }
});
