// Asks for the user's key when the proxy wants one.

import { describeFailure, hasKey, setKey } from "./api.js";
import { find } from "./dom.js";

/** @import { Answer } from "./api.js" */

const form = find("key-form", HTMLFormElement);
const keyField = find("key", HTMLInputElement);
const problem = find("key-problem", HTMLElement);
const forgetButton = find("forget-key", HTMLButtonElement);

/**
 * Makes the form work.
 * @param {() => void} onKey It is called each time that the user has entered a key.
 */
export function startKeyForm(onKey) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    setKey(keyField.value.trim());
    keyField.value = "";
    problem.textContent = "";
    onKey();
  });
  // A reload forgets the key, and also everything that was read with it.
  forgetButton.addEventListener("click", () => location.reload());
}

/** @param {Answer} refusal The 401 that the proxy gave. */
export function showKeyForm(refusal) {
  problem.textContent = hasKey() ? `The key was refused. ${describeFailure(refusal)}` : "";
  forgetButton.hidden = true;
  form.hidden = false;
  keyField.focus();
}

export function hideKeyForm() {
  form.hidden = true;
  forgetButton.hidden = !hasKey();
}
