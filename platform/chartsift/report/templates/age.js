// An export that stops starts no publish, so only the reader's clock can tell that a page is old.
const age = document.getElementById("age");
const days = Math.floor((Date.now() - new Date(age.dataset.day + "T00:00")) / 864e5);
age.querySelector("span").textContent = days.toLocaleString("en");
age.hidden = days <= Number(age.dataset.allowed);
