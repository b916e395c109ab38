// Builds and updates elements. Strings always become text nodes, so users' text is never markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

/** Makes an element: h("a.chip", {href}, "text"). Children that are false or empty are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) setAttribute(element, name, value);
  element.append(...present(children));
  return element;
}

/** Null, undefined and false remove the attribute. */
export function setAttribute(element, name, value) {
  // The content security policy allows a style to be set as a property only.
  if (name === "style") element.style.cssText = value ?? "";
  else if (value === null || value === undefined || value === false) element.removeAttribute(name);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

/**
 * Makes the parent's content equal the children, changing only what differs, so that an update
 * disturbs neither focus, scrolling nor a click in progress. The children must have no listeners.
 */
export function fill(parent, ...children) {
  const wanted = present(children).map((child) =>
    child instanceof Node ? child : new Text(child),
  );
  wanted.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(child);
    else if (old.nodeName !== child.nodeName) old.replaceWith(child);
    else if (!old.isEqualNode(child)) alter(old, child);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function alter(old, wanted) {
  if (old instanceof Text) {
    old.data = wanted.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    setAttribute(old, name, wanted.getAttribute(name));
  }
  fill(old, ...wanted.childNodes);
}

export function button(text, act, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", act);
  return element;
}

export const textInput = (attributes) =>
  h("input", { autocomplete: "off", dir: "auto", ...attributes });

export const labelled = (text, control) => h("label", {}, h("span", {}, text), control);

/** The options of a select or a datalist. */
export const choices = (values, name = (value) => value) =>
  values.map((value) => h("option", { value }, name(value)));

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Handles a form in the page, instead of sending it. */
export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(form.elements);
  });
}
