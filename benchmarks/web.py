"""Compare the page in Chromium with bare Pyodide and the native build. Run `web/build.sh` first."""

import gzip
import statistics
import sys

import lifecodec
from benchmarks.harness import (
    CORPUS_DIRECTORY,
    PROJECT_ROOT,
    get_lifewiki_directory,
    measure_seconds,
    report_target,
    verify_result,
)

sys.path.append(str(PROJECT_ROOT / "web" / "tests"))
import browser as driver

_FIRST_FRAME_SCRIPT = """() => new Promise(function pollFrame(resolve) {
    if (document.querySelector("#picture[data-drawn]")) resolve(performance.now());
    else setTimeout(pollFrame, 2, resolve);
})"""
_BARE_PYODIDE_SCRIPT = """async () => {
    const code = `const { loadPyodide } = await import("${new URL("pyodide.mjs", location)}");
        (await loadPyodide()).runPython("1"); postMessage(0)`;
    const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    await new Promise((resolve) => (new Worker(url, { type: "module" }).onmessage = resolve));
    return performance.now();
}"""
_CONVERSION_SCRIPT = """async (text) => {
    const durations = [];
    const timeCall = async (...args) => {
        const startTime = performance.now();
        const result = await callPython(...args);
        durations.push((performance.now() - startTime) / 1000);
        return result;
    };
    await timeCall("load_source", { text });
    await callPython("select_entries");
    await timeCall("export_selection", "rle", false);
    const { data } = await timeCall("export_selection", "pack-text", false);
    return [durations, new TextDecoder().decode(data)];
}"""
_SCROLL_SCRIPT = """async () => {
    const timestamps = [await new Promise(requestAnimationFrame)];
    for (let frame = 0; frame < 300; frame++) {
        scrollBy(0, 60);
        timestamps.push(await new Promise(requestAnimationFrame));
    }
    return timestamps.slice(1).map((timestamp, i) => timestamp - timestamps[i]);
}"""


def main():
    paths = [path for path in driver.DIST_DIRECTORY.rglob("*") if path.is_file()]
    megabytes = sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths) / 1e6
    report_target("First visit, MB gzipped", megabytes, maximum=8)
    with driver.launch_chromium() as browser, driver.serve_directory() as server:
        benchmark_startup(browser, server)
        benchmark_conversion(browser, server)
        benchmark_scrolling(browser, server)


def benchmark_startup(browser, server):
    def measure_cold_load(url, script):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(url, wait_until="commit")
            return page.evaluate(script) / 1000

    link_url = f"{server.url}#lp194MJDNtINgYmIon%20%28Gosper%20glider%20gun%29"
    page_times, pyodide_times = [], []
    with driver.serve_directory(driver.WEB_DIRECTORY / "node_modules" / "pyodide") as bare_server:
        for _ in range(5):
            page_times.append(measure_cold_load(link_url, _FIRST_FRAME_SCRIPT))
            pyodide_times.append(measure_cold_load(bare_server.url, _BARE_PYODIDE_SCRIPT))
    detail = f"{min(page_times):.2f} s against {min(pyodide_times):.2f} s"
    title = "From a link to its picture, over bare Pyodide's start"
    report_target(title, min(page_times) / min(pyodide_times), maximum=1.25, detail=detail)


def benchmark_conversion(browser, server):
    paths = get_lifewiki_directory().rglob("*.rle")
    page = browser.new_page()
    page.goto(server.url)
    driver.start_worker(page)
    page_times, native_times = [0, 0, 0], [0, 0, 0]
    for path in sorted(paths, key=lambda path: abs(path.stat().st_size - 50_000))[:5]:
        text = path.read_text("utf-8", "replace")
        pattern = lifecodec.loads(text)
        results = [page.evaluate(_CONVERSION_SCRIPT, text) for _ in range(10)]
        verify_result(results[0][1] == lifecodec.dumps(pattern, "pack-text"), path.name)
        write_calls = [(lifecodec.dumps, pattern, format) for format in ("rle", "pack-text")]
        for index, native_call in enumerate([(lifecodec.loads, text), *write_calls]):
            page_times[index] += min(durations[index] for durations, _ in results)
            native_times[index] += measure_seconds(*native_call)
    detail = ", ".join(
        f"{name} {200 * page_times[index]:.3g} against {200 * native_times[index]:.3g} ms"
        for index, name in enumerate(("read", "write", "pack"))
    )
    title = "Reading, writing and packing a 50 KB RLE, over native"
    report_target(title, sum(page_times) / sum(native_times), maximum=4, detail=detail)
    page.close()


def benchmark_scrolling(browser, server):
    page = browser.new_page()
    page.goto(server.url)
    apgcode_lines = (CORPUS_DIRECTORY / "census.txt").read_bytes().splitlines(True)[:5000]
    driver.upload_file(page, "a.apg", b"".join(apgcode_lines))
    driver.wait_for_exports(page)
    frame_times = page.evaluate(_SCROLL_SCRIPT)
    title = "Scrolling 5,000 objects, ms a frame, 95th percentile"
    percentile_95 = statistics.quantiles(frame_times, n=20)[-1]
    report_target(title, percentile_95, maximum=34, detail=f"at worst {max(frame_times):.0f}")
