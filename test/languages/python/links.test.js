import { test } from "vitest";
import { repositoryOf } from "../../support/affected.js";

const tested = (head) => `${head}\n\ndef test_it():\n    pass\n`;

const SHOP = {
  "pyproject.toml": '[tool.pytest.ini_options]\npython_files = ["test_*.py", "check_*.py"]\n',
  "src/shop/__init__.py": "",
  "src/shop/money.py": "import json\n",
  "src/shop/json.py": "",
  "src/shop/cart/__init__.py": "from .total import (\n  add,  # )\n  remove,\n)\n",
  "src/shop/cart/total.py": "\ufeffdef add():\r\n    from .. import \\\r\n  money\r\n",
  "src/shop/mail.py": '"""\nimport shop.money\n"""\n# import shop.money\n',
  "src/shop/db.py": "",
  "src/shop/unused.py": "",
  "tests/test_cart.py": tested("import os, shop.cart as cart"),
  "tests/check_mail.py": tested("from helpers import send"),
  "tests/helpers.py": "if True: from shop import mail\n",
  "tests/test_patch.py": tested('patch("shop.mail.send")'),
  "tests/db/conftest.py": "from shop.db import connect\n",
  "tests/db/test_rows.py": tested(""),
  "tests/cases/ugly.py": "x=1\n",
};
const ALL = "check_mail test_cart test_patch test_rows";

test("follows imports, packages, patches and conftest.py", async () => {
  await repositoryOf(SHOP).selects({
    "src/shop/money.py": "test_cart",
    "src/shop/mail.py": "check_mail test_patch",
    "src/shop/db.py": "test_rows",
    "src/shop/unused.py": "",
    "src/shop/__init__.py": ALL,
    "tests/helpers.py": "check_mail",
    "tests/db/conftest.py": "test_rows",
    "tests/cases/ugly.py": ALL,
    "uv.lock": ALL,
  });
});

test("selects tests that load more than they import", async () => {
  await repositoryOf({
    ...SHOP,
    "src/shop/plugins.py": 'import importlib\nimportlib.import_module(f"shop.{name}")\n',
    "tests/test_plugins.py": tested("import shop.plugins"),
    "tests/test_fixed.py": tested('importlib.import_module("shop.db")'),
    "tests/test_cli.py": tested("import subprocess"),
    "tests/test_site.py": tested("from django.test import Client"),
    "tests/test_page.py": "def test_home(page):\n    pass\n",
  }).selects({ "src/shop/unused.py": "test_cli test_page test_plugins test_site" });
});

test("keeps apart services that share a package name, and follows pytest's plug-ins", async () => {
  const service = (name, settings) => ({
    [`${name}/pyproject.toml`]: settings,
    [`${name}/app/__init__.py`]: "",
    [`${name}/app/main.py`]: "from common.log import info\n",
    [`${name}/app/hooks.py`]: "",
    [`${name}/tests/test_${name}.py`]: tested("from app.main import run"),
  });
  await repositoryOf({
    ...service("one", ""),
    ...service("two", '[tool.pytest.ini_options]\naddopts = "-p app.hooks"\n'),
    "libs/common/log.py": "",
  }).selects({
    "one/app/main.py": "test_one",
    "one/app/hooks.py": "",
    "two/app/hooks.py": "test_two",
    "libs/common/log.py": "test_one test_two",
  });
});
