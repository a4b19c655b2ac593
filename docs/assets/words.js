// The words of words.yml, in the page's language.

export const words = JSON.parse(document.getElementById("site-words").textContent);

export const filled = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
