// Shows the pages that workspace/server.py writes in tabs of JupyterLab. This file is its own source.
(() => {
  const askedForAFile = location.pathname.includes("/tree/");
  let shared; // the modules that JupyterLab lends to extensions

  async function borrow(name) {
    return (await Object.values(shared[name])[0].get())();
  }

  async function activate(app, documents) {
    const { Widget } = await borrow("@lumino/widgets");
    const { CommandToolbarButton } = await borrow("@jupyterlab/ui-components");
    const { ServerConnection } = await borrow("@jupyterlab/services");
    const settings = app.serviceManager.serverSettings;

    // A page is written from the saved notebooks.
    function saveNotebooks() {
      const contexts = Array.from(app.shell.widgets("main"), (widget) => documents.contextForWidget(widget));
      const unsaved = contexts.filter((context) => context?.model.dirty && context.path.endsWith(".ipynb"));
      return Promise.allSettled(unsaved.map((context) => context.save()));
    }

    class Page extends Widget {
      async refresh() {
        const response = await ServerConnection.makeRequest(`${settings.baseUrl}course/${this.id}`, {}, settings);
        const html = await response.text();
        if (response.ok && html !== this.html) {
          const hadFocus = this.node.contains(document.activeElement);
          this.node.innerHTML = this.html = html;
          if (hadFocus) this.onActivateRequest();
        }
      }
      onActivateRequest() {
        (this.node.querySelector("[data-first]") ?? this.node).focus({ preventScroll: true });
      }
      onAfterShow() {
        saveNotebooks().then(() => this.refresh());
      }
      onCloseRequest() {
        this.parent = null;
      }
    }

    for (const [id, label] of [["home", "Course home"], ["reference", "Reference"]]) {
      const page = Object.assign(new Page(), { id });
      Object.assign(page.title, { label, closable: true });
      Object.assign(page.node, { tabIndex: -1, style: "overflow: auto; outline: none" });
      app.commandLinker.markTrusted(page.node);
      setInterval(() => page.isVisible && !document.hidden && page.refresh().catch(() => {}), 3000);
      app.commands.addCommand(`course:${id}`, {
        label,
        execute() {
          if (!page.isAttached) {
            app.shell.add(page, "main");
            page.onAfterShow();
          }
          app.shell.activateById(id);
        },
      });
    }

    app.commands.addKeyBinding({ command: "course:home", keys: ["Alt Shift H"], selector: "body" });
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew(panel) {
        const button = new CommandToolbarButton({ commands: app.commands, id: "course:home" });
        panel.toolbar.insertItem(0, "course-home", button);
        return button;
      },
    });
    if (!askedForAFile) app.restored.then(() => app.commands.execute("course:home"));
  }

  // On a hint, a choice or a button these would open the cell's editor, and show a prediction's answer.
  for (const type of ["keydown", "dblclick"]) {
    addEventListener(type, (event) => {
      const opensEditor = type === "dblclick" || (event.key === "Enter" && !event.shiftKey && !event.ctrlKey);
      if (opensEditor && event.target.closest?.(".jp-RenderedHTMLCommon :is(summary, button, a)")) {
        event.stopPropagation();
      }
    }, true);
  }

  (window._JUPYTERLAB ??= {})["course-home"] = {
    init: (scope) => (shared = scope),
    async get() {
      const { IDocumentManager } = await borrow("@jupyterlab/docmanager");
      const plugin = { id: "course-home:plugin", autoStart: true, requires: [IDocumentManager], activate };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
