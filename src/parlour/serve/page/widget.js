// The one script that a site includes. It brings in the chat, from the server that it came from.

{
  const { src, dataset } = document.currentScript;
  import(new URL("widget/chat.js", src)).then(
    (chat) => chat.mount(dataset),
    () => console.error(`The chat could not be loaded. Does its server have --allow-origin ${location.origin}?`),
  );
}
