// Numbers and the server's messages, as the page words them.

export const percent = (share) => `${Math.floor(100 * share)}%`;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** With a capital, unless it starts with a file's name. */
export const sentence = (text) => text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
