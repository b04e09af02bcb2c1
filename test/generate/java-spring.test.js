import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { useGenerator } from "../support/generate.js";
import { makeProject } from "../support/project.js";
import { testWith } from "../support/toolchain.js";

const tools = useGenerator();
const SOURCE = "src/main/java/orders/OrderController.java";

testWith("mvn")(
  "drives a Spring controller through MockMvc among mocks, and notices a planted fault",
  async () => {
    const root = makeProject({ from: "test/fixtures/generate/java/orders" });
    const result = await tools.generate(root, SOURCE, { time_limit_s: 600 });
    expect(result).toMatchObject({ status: "ok", missed: [], suspected_bugs: [] });
    const shown = [
      /OrderRepository orders = mock\(OrderRepository\.class\)/,
      /Clock\.fixed\(/,
      /setField\(orderController, "stock", stock\)/,
      /setControllerAdvice\(new Problems\(\)\)/,
      /thenThrow\(new IOException\(/,
      /verify\(orders\)\.deleteById\(\d+L\)/,
      /verify\(orders\)\.save\(orderCaptor\.capture\(\)\)/,
      /customer\.setId\(\dL\)/,
      /customer\.getVouchers\(\)\.add\(/,
      /header\("X-Voucher", /,
      'content().json("{\\"percent\\":15}")',
      /void cancelAnswersNotFoundWhenFindByIdIsEmpty\(/,
      ...["Created", "NoContent", "BadRequest", "NotFound", "Conflict", "ServiceUnavailable"].map(
        (status) => `status().is${status}()`,
      ),
    ];
    for (const pattern of shown) expect(result.text).toMatch(pattern);

    const source = join(root, SOURCE);
    writeFileSync(source, readFileSync(source, "utf8").replace("orders.deleteById(id);", ""));
    const run = await tools.run(root);
    expect(JSON.stringify(run.failures)).toContain("Wanted but not invoked");
  },
  900_000,
);
