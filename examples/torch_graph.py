"""Frame -> edges -> lines as one CUDA graph of PyTorch's, replayed on new frames."""

import torch

import muster

frame = torch.zeros((1080, 1920), dtype=torch.uint8, device="cuda")

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    lines = muster.hough_lines(muster.canny(frame), votes=500, count=10, capacity=10)

for horizon in (300, 400, 500):
    frame[:horizon] = 200
    graph.replay()  # lines.rho, lines.theta and lines.found are tensors on the GPU, which this fills
    found = lines.trim()  # the only wait
    print(f"{len(found)} line, at y = {found.rho.tolist()}")
