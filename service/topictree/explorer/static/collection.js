// One collection as it was when last asked, with the means to ask it more and to change it.

import { call } from "./api.js";
import { randomId } from "./dom.js";
import { link, setting } from "./route.js";
import { themeTree, topicTree } from "./tree.js";

const MOST = 1000;
const WORDS = 12;
const AUTHOR = "the explorer";
const [KNOWN_FIELDS, KNOWN_VALUES] = [50, 200];

// By name and time of creation: what each state of a collection hands on to the next.
const lastingParts = new Map();

export class Collection {
  /** Gives `known` back if nothing has changed since it was loaded. */
  static async load(name, known) {
    const edited = known?.name === name && known.edited;
    // A follower may not have the user's change yet.
    const request = { collection: name, min_revision: edited ? known.#lasting.revision : 0 };
    const { settings, statistics, create_time } = (await call("GetCollection", request)).collection;
    const key = `${name} ${create_time}`;
    const measure = setting("measure");
    const version = `${key} ${statistics.revision} ${measure}`;
    if (version === known?.version && !edited) return known;
    const loaded = Object.assign(new Collection(), { name, version, settings, statistics });
    loaded.measure = measure;
    loaded.#lasting = lastingParts.get(key) ?? loaded.#lasting;
    lastingParts.set(key, loaded.#lasting);
    loaded.editCount = loaded.#lasting.editCount;
    const [tree, list] = await Promise.all([
      settings.tree && loaded.#tree(),
      settings.themes && loaded.ask("ListThemes", { word_count: WORDS, page_size: MOST }),
    ]);
    loaded.topics = topicTree(tree || {});
    loaded.themes = themeTree(list.themes ?? []);
    return loaded;
  }

  static async names() {
    const { collections } = await call("ListCollections", { page_size: MOST });
    return collections.map(({ name }) => name);
  }

  #lasting = { editCount: 0, revision: 0, requestIds: new Map(), fields: new Map() };

  get isEmpty() {
    return !this.statistics.document_count && this.topics.nodes.size < 2;
  }

  /** Whether the user has changed it since it was loaded. */
  get edited() {
    return this.editCount !== this.#lasting.editCount;
  }

  /** The values seen so far of "source" and of each "metadata.KEY", as suggestions for filters. */
  get fields() {
    return this.#lasting.fields;
  }

  ask(method, request) {
    return call(method, { collection: this.name, ...request });
  }

  /**
   * The window gets an "edit" event once the change is made. One that got no answer keeps its
   * request id, so that trying again does not make it twice.
   */
  async change(method, request) {
    const [lasting, key] = [this.#lasting, JSON.stringify([method, request])];
    const request_id = lasting.requestIds.get(key) ?? randomId();
    lasting.requestIds.delete(key);
    const answer = await this.ask(method, { ...request, request_id, author: AUTHOR }).catch((refusal) => {
      if (refusal.code === "UNAVAILABLE") lasting.requestIds.set(key, request_id);
      throw refusal;
    });
    Object.assign(lasting, { editCount: lasting.editCount + 1, revision: answer.revision });
    dispatchEvent(new CustomEvent("edit", { detail: { name: this.name, answer } }));
    return answer;
  }

  /** A measure that is refused must not put an end to the page. */
  #tree(measure = this.measure) {
    return this.ask("GetTree", { word_count: WORDS, measure }).catch((refusal) => {
      if (!measure || refusal.code !== "INVALID_ARGUMENT") throw refusal;
      this.measureProblem = refusal.message;
      return this.#tree("");
    });
  }

  treeOf(kind) {
    return kind === "topic" ? this.topics : this.themes;
  }

  /** The node of a topic or theme, or a bare one for an id that is gone, too new or too small. */
  node(kind, id, label) {
    const bare = { id, label: label || `${kind} ${id}`, href: link(kind, id) };
    return this.treeOf(kind).nodes.get(id) ?? bare;
  }

  /** A topic or theme in full, or its successor, as `subject`. */
  async details(kind, id, word_count = 0, typical_count = 0) {
    const request = { [`${kind}_id`]: id, word_count, typical_count };
    const details = await this.ask(kind === "topic" ? "GetTopic" : "GetTheme", request);
    this.#noteFields(details.typical_documents);
    return { ...details, subject: details[kind], id: details[kind][`${kind}_id`] };
  }

  /** The first answer, filled up to a whole page: one may be short without being the last. */
  async page(request, size) {
    const page = await this.ask("ListDocuments", { ...request, page_size: size });
    while (page.next_page_token && page.documents.length < size) {
      const [page_token, page_size] = [page.next_page_token, size - page.documents.length];
      const more = await this.ask("ListDocuments", {
        ...request,
        count: false,
        page_token,
        page_size,
      });
      page.documents.push(...more.documents);
      page.next_page_token = more.next_page_token;
    }
    this.#noteFields(page.documents);
    return page;
  }

  async latest(filter, count) {
    return (await this.page({ ...filter, newest_first: true }, count)).documents;
  }

  /** How many documents that pass the filter have arrived after this one. */
  async countAfter(stored, filter) {
    const request = { ...filter, after_id: stored?.id, count: true, page_size: 1 };
    return (await this.ask("ListDocuments", request)).document_count;
  }

  #noteFields(documents) {
    for (const [field, value] of documents.flatMap(fieldsOf)) {
      if (!this.fields.has(field) && this.fields.size < KNOWN_FIELDS)
        this.fields.set(field, new Set());
      if (this.fields.get(field)?.size < KNOWN_VALUES) this.fields.get(field).add(value);
    }
  }
}

/** A document's source and metadata, as pairs such as ["metadata.plan", "team"]. */
export const fieldsOf = ({ source, metadata }) => [
  ...(source ? [["source", source]] : []),
  ...Object.entries(metadata)
    .sort()
    .map(([key, value]) => [`metadata.${key}`, value]),
];
