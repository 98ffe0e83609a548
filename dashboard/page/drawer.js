// The quotes behind a number, the reviews of a view, or one review.

import { closeButton, h } from "./dom.js";
import { plural, whole } from "./format.js";
import { quoteEntry, reviewEntry } from "./reviews.js";
import { POLARITIES, openDialog } from "./state.js";
import { themeList } from "./theme-list.js";

const ENTRIES_A_PAGE = 20;

/** `endpoint` is "quotes" or "reviews", and `entry` draws one of its rows. `lead` stands above them. */
export async function listing(view, endpoint, question, { title, noun, entry, control, tabs, lead }) {
  const [list, foot, counter] = [h("div.quotes"), h("div.foot"), h("b.count-of")];
  const showCount = ({ count }) => counter.replaceChildren(plural(count, noun));

  function append(page) {
    showCount(page);
    list.append(...page[endpoint].map(entry));
    const shown = list.children.length;
    const missing = page.held < page.count && ` The report holds the text of ${whole(page.held)} of them.`;
    foot.replaceChildren(
      h("p.note", `Showing ${whole(shown)} of ${whole(page.count)}.`, missing),
      page.next ? h("button.screen", { onclick: () => more(page.next) }, "More") : "",
    );
  }
  async function more(before) {
    const button = foot.querySelector("button");
    button.disabled = true;
    try {
      append(await view.ask(endpoint, { ...question, limit: ENTRIES_A_PAGE, before }));
    } catch (error) {
      foot.firstChild.textContent = `No more for now: ${error.message}.`;
      button.disabled = false;
    }
  }
  append(await view.ask(endpoint, { ...question, limit: ENTRIES_A_PAGE }));
  list.addEventListener("corrected", () => view.ask(endpoint, { ...question, limit: 1 }).then(showCount, () => {}));

  const filter = view.filterWords(question);
  const download = () => view.source.download(endpoint, question, [title, question.polarity, ...filter]);
  return [
    h(
      "header",
      h("h2", { id: "drawer-title" }, title),
      control,
      h("button.small.csv", { "aria-label": `Download these ${endpoint} as CSV`, onclick: download }, "CSV"),
      closeButton(),
      h("p.note", counter, ` · ${filter.join(" · ")} · newest first`),
      tabs,
    ),
    lead || "",
    list,
    foot,
  ];
}

export async function quotesDrawer(view, question) {
  const tab = (polarity) => {
    const chosen = polarity === question.polarity;
    const onclick = () => openDialog("quotes", { ...question, polarity });
    return h("button", { "aria-pressed": String(chosen), autofocus: chosen, onclick }, polarity ?? "all");
  };
  const { themes } = view.overview.themes.length ? await view.ask("themes", question) : { themes: [] };
  const { aspect, polarity, ...filter } = question;
  return listing(view, "quotes", question, {
    title: view.names.get(aspect),
    noun: polarity ? `${polarity} mention` : "mention",
    entry: (quote) => quoteEntry(view, quote),
    tabs: h("div.tabs", [undefined, ...POLARITIES].map(tab)),
    lead: themeList(view, themes, filter),
  });
}

export function reviewsDrawer(view, question) {
  return listing(view, "reviews", question, {
    title: question.corrected ? "Corrected reviews" : "Reviews",
    noun: "review",
    entry: (review) => reviewEntry(view, review, Boolean(question.corrected)),
  });
}

export async function reviewDrawer(view, { id }) {
  const review = await view.ask("review", { id });
  return [
    h("header", h("h2", { id: "drawer-title" }, "Review"), closeButton()),
    h("div.quotes", reviewEntry(view, review, true)),
  ];
}
