// One collection as it was when last asked, with the means to ask it more.

import { call } from "./api.js";
import { link } from "./route.js";
import { themeTree, topicTree } from "./tree.js";

const MOST = 1000;
const WORDS = 12;

export class Collection {
  /** Gives `known` back if nothing has changed since it was loaded. */
  static async load(name, known) {
    const { collection: described } = await call("GetCollection", { collection: name });
    const version = `${described.create_time} ${described.statistics.revision}`;
    if (version === known?.version) return known;
    const { settings, statistics } = described;
    const loaded = Object.assign(new Collection(), { name, version, settings, statistics });
    const [tree, list] = await Promise.all([
      settings.tree && loaded.ask("GetTree", { word_count: WORDS }),
      settings.themes && loaded.ask("ListThemes", { word_count: WORDS, page_size: MOST }),
    ]);
    loaded.topics = topicTree(tree.topics ?? []);
    loaded.themes = themeTree(list.themes ?? []);
    return loaded;
  }

  static async names() {
    const { collections } = await call("ListCollections", { page_size: MOST });
    return collections.map(({ name }) => name);
  }

  ask(method, request) {
    return call(method, { collection: this.name, ...request });
  }

  treeOf(kind) {
    return kind === "topic" ? this.topics : this.themes;
  }

  /** The node of a topic or theme, or a bare one for an id that is gone, too new or too small. */
  node(kind, id, label) {
    const bare = { id, label: label || `${kind} ${id}`, href: link(kind, id) };
    return this.treeOf(kind).nodes.get(id) ?? bare;
  }

  /** The latest arrivals that pass a filter. A page may be short without being the last. */
  async latest(filter, count) {
    const documents = [];
    let page_token = "";
    do {
      const request = { ...filter, newest_first: true, page_size: count, page_token };
      const page = await this.ask("ListDocuments", request);
      documents.push(...page.documents);
      page_token = page.next_page_token;
    } while (page_token && documents.length < count);
    return documents.slice(0, count);
  }
}
