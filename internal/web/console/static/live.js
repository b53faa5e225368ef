// Keeps a page current. The server renders everything; this only fetches it again.

const offline = document.getElementById("offline");
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

// fetchPart returns the element with this id from the page at url, or null if the server cannot give it.
async function fetchPart(url, id) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(15000) });
    if (response.redirected) {
      location.reload(); // the login has ended
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return response.ok ? page.getElementById(id) : null;
  } catch {
    return null;
  }
}

// patch makes node equal fresh. What has not changed stays, and so do the focus and the selection.
function patch(node, fresh) {
  if (node.isEqualNode(fresh)) {
    return;
  }
  // A form or a link that now means something else is replaced whole, and loses the focus.
  const retargeted = ["action", "href"].some((name) => node.getAttribute?.(name) !== fresh.getAttribute?.(name));
  if (node.nodeType !== Node.ELEMENT_NODE || node.nodeName !== fresh.nodeName || retargeted) {
    node.replaceWith(fresh);
    return;
  }
  for (const name of node.getAttributeNames().filter((name) => !fresh.hasAttribute(name))) {
    node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    node.setAttribute(name, value);
  }
  const [old, now] = [[...node.childNodes], [...fresh.childNodes]];
  now.forEach((child, i) => (i < old.length ? patch(old[i], child) : node.append(child)));
  old.slice(now.length).forEach((child) => child.remove());
}

// A region refreshes every data-refresh seconds, until it comes back without that attribute.
async function refresh(region) {
  while (region.dataset.refresh) {
    await sleep(region.dataset.refresh);
    if (!document.hidden) {
      const fresh = await fetchPart(location.href, region.id);
      offline.hidden = fresh !== null;
      if (fresh) {
        patch(region, fresh);
      }
    }
  }
}

// A log ends in a link for as long as more may come.
async function follow(log) {
  log.scrollTop = log.scrollHeight;
  for (let more; (more = log.querySelector(".more")); ) {
    more.hidden = true;
    const fresh = document.hidden ? null : await fetchPart(more.href, log.id);
    const lines = fresh?.querySelectorAll("p").length ?? 0;
    if (fresh) {
      const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
      more.replaceWith(...fresh.children);
      log.querySelector(".more")?.toggleAttribute("hidden", true);
      log.scrollTop = atEnd ? log.scrollHeight : log.scrollTop;
    }
    await sleep(lines < 100 ? 1 : 0);
  }
}

document.querySelectorAll("[data-refresh]").forEach(refresh);
document.querySelectorAll("#log").forEach(follow);
