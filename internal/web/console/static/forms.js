// Improves forms that work without it.

const justSent = new WeakSet();

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (justSent.has(form) || (form.dataset.confirm && !confirm(form.dataset.confirm))) {
    event.preventDefault();
  } else if (form.dataset.upload) {
    event.preventDefault();
    upload(form);
  } else if (form.method === "post") {
    // A double click must not start two runs.
    justSent.add(form);
    setTimeout(() => justSent.delete(form), 2000);
  }
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[aria-keyshortcuts='/']");
  if (search && event.key === "/" && !event.target.matches("input, select, textarea")) {
    event.preventDefault();
    search.focus();
  }
});

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

// upload sends a file under a progress bar, which fetch cannot draw. A refusal leaves the form as it is.
function upload(form) {
  const [bar, button, note, input] = ["progress", "button", ".note", "[type=file]"].map((part) => form.querySelector(part));
  const show = (busy, problem) => {
    bar.hidden = !busy;
    button.disabled = busy;
    note.hidden = !problem;
    note.textContent = problem ?? "";
  };
  if (input.files[0].size > Number(input.dataset.limit)) {
    show(false, input.dataset.tooLarge);
    return;
  }
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.upload.onprogress = (sent) => (bar.value = sent.loaded / sent.total);
  request.onloadend = () => {
    if (request.status === 200) {
      location.assign(request.responseURL);
    } else {
      show(false, request.response?.querySelector("#import .note, #error .reason")?.textContent || form.dataset.upload);
    }
  };
  show(true);
  request.send(new FormData(form));
}

function previewFires(form) {
  const preview = document.getElementById("preview");
  const timing = ["cron", "cron_dialect", "timezone", "calendar"];
  let latest = 0;
  form.addEventListener("input", async (event) => {
    if (!timing.includes(event.target.name)) {
      return;
    }
    const mine = ++latest;
    await new Promise((resolve) => setTimeout(resolve, 150));
    if (mine !== latest) {
      return;
    }
    const query = new URLSearchParams(timing.map((name) => [name, form.elements[name].value]));
    const response = await fetch(`${form.dataset.preview}?${query}`, { redirect: "error" }).catch(() => null);
    const html = response?.ok ? await response.text() : null;
    if (mine === latest && html === null) {
      preview.textContent = preview.dataset.failed;
    } else if (mine === latest) {
      preview.innerHTML = html; // from the server's own template, which escapes what was typed
    }
  });
}

// offerParams shows the chosen job's help, and its example unless something has been typed.
function offerParams(form) {
  const { job_key: job, params } = form.elements;
  job.addEventListener("change", () => {
    if (params.value === "" || [...job.options].some((option) => option.dataset.example === params.value)) {
      params.value = job.selectedOptions[0].dataset.example ?? "";
    }
    for (const hint of form.querySelectorAll("[data-job]")) {
      hint.hidden = hint.dataset.job !== job.value;
    }
  });
}

for (const form of document.querySelectorAll("#schedule-form")) {
  previewFires(form);
  offerParams(form);
}
