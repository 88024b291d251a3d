// A failed or idle night redraws no page, so the page asks pulse.js how old it is, and keeps asking.
const HOUR_MS = 3600e3;
const LONGEST_RUN_HOURS = 6;

const hoursSince = (utc) => (Date.now() - new Date(utc.slice(0, 19) + "Z")) / HOUR_MS;

function ago(hours) {
  if (hours < 1) return "less than an hour ago";
  const [count, unit] = hours < 48 ? [hours, "hour"] : [hours / 24, "day"];
  return new Intl.RelativeTimeFormat("en").format(-Math.floor(count), unit);
}

function trouble(pulse, age) {
  if (pulse.outcome === "failed") return "The last run failed";
  if (pulse.outcome === "running" && pulse.started_at && hoursSince(pulse.started_at) > LONGEST_RUN_HOURS) {
    return "The last run never finished";
  }
  if (age > pulse.stale_after_hours) return "These pages are out of date";
  return pulse.outcome === "running" && !pulse.started_at ? "A run has started and not finished" : "";
}

function showPulse() {
  const pulse = window.gazehousePulse ?? drawn;
  const checkedAt = pulse.checked_at ?? drawn.checked_at;
  const age = checkedAt ? hoursSince(checkedAt) : 0;
  const heading = trouble(pulse, age);
  const alarm = document.getElementById("alarm");
  alarm.hidden = !heading;
  alarm.querySelector("h2").textContent = heading;
  alarm.querySelector("span").textContent = `The warehouse was last up to date ${ago(age)}, so newer matches may be missing.`;
  const running = pulse.outcome === "running" && !heading ? "; a run is under way" : "";
  document.getElementById("freshness").textContent = `Last up to date ${ago(age)}${running}`;
}

function askPulse() {
  const script = document.createElement("script");
  script.src = `pulse.js?${Date.now()}`;
  script.onload = script.onerror = () => {
    script.remove();
    showPulse();
  };
  document.head.append(script);
}

askPulse();
setInterval(askPulse, HOUR_MS / 12);

for (const roll of document.querySelectorAll(".roll")) {
  roll.querySelector(".more")?.addEventListener("click", () => roll.classList.remove("short"));
  roll.querySelector("input")?.addEventListener("input", ({ target }) => {
    roll.classList.toggle("short", !target.value);
    for (const row of roll.querySelectorAll("tbody tr")) {
      row.hidden = !row.querySelector(".name").textContent.toLowerCase().includes(target.value.toLowerCase());
    }
  });
}
