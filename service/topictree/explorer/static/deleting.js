// Takes documents out of a collection, after a question.

import { Refusal } from "./api.js";
import { openDialog } from "./dialog.js";
import { counted } from "./format.js";
import { say } from "./frame.js";

const [AT_ONCE, PAGE] = [250, 1000];

/** `send` makes one call of DeleteDocuments, and `done` follows the last. */
export function askToDelete(ids, send, done) {
  let [sent, count] = [0, 0];
  const dialog = openDialog({
    title: `Delete ${counted(ids.length, "document")}`,
    advice: "They leave their topics, lists and counts. Only sending them again brings them back.",
    action: "Delete",
    async act() {
      for (; sent < ids.length && dialog.open; sent += AT_ONCE) {
        const { deleted } = await send({ ids: ids.slice(sent, sent + AT_ONCE) });
        count += deleted.filter(Boolean).length;
        say(`Deleted ${counted(count, "document")}.`);
      }
      done();
    },
  });
  dialog.querySelector("[type=button]").focus(); // Enter cancels, since there is no way back.
}

/** The list is gathered first, so that what arrives during the question stays. */
export async function deleteList(collection, request, button, done) {
  const ids = [];
  button.disabled = true;
  try {
    let page_token = "";
    do {
      const page = await collection.page({ ...request, page_token }, PAGE);
      ids.push(...page.documents.map(({ id }) => id));
      page_token = page.next_page_token;
      say(page_token && `Counting: ${counted(ids.length, "document")} so far`);
    } while (page_token);
    if (!button.checkVisibility()) return; // The user has gone on to another page.
    askToDelete(ids, (some) => collection.ask("DeleteDocuments", some), done);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(`Nothing was deleted. ${error.message}`);
  } finally {
    button.disabled = false;
  }
}
