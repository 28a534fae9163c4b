import "./ui/tokens.css";
import "./ui/base.css";
import { render } from "preact";
import { App } from "./app/App";
import { followAppearance } from "./app/appearance";
import { connect } from "./live/socket";

connect();
await followAppearance();
render(<App />, document.body);
