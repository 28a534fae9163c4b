import { useRef, useState } from "preact/hooks";
import { type Body, type PostReply, type Posts, post, type Refused } from "./api";

interface Call<Value> {
  isBusy: boolean;
  value?: Value;
  error?: Refused;
}

/** Makes a request whose answer is shown in place: it raises no overlay and no toast, and runs once at a time. */
export function useCall<Route extends keyof Posts>(route: Route) {
  const [call, setCall] = useState<Call<PostReply<Route>>>({ isBusy: false });
  const isBusy = useRef(false);

  async function run(body: Body<Route>): Promise<PostReply<Route> | undefined> {
    if (isBusy.current) return undefined;
    isBusy.current = true;
    setCall({ isBusy: true });
    const ending = await post(route, body).then(
      (value) => ({ value }),
      (error: Refused) => ({ value: undefined, error }),
    );
    isBusy.current = false;
    setCall({ isBusy: false, ...ending });
    return ending.value;
  }

  return { ...call, run };
}
