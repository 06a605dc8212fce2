"""Asking where the model is to come from. Nothing is downloaded without the answer."""

from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import QFileDialog, QWidget

from ...core.model.findings import MODEL_BYTES, MODEL_NAME
from ...core.model.language import tr
from ...core.workspace.finding.model_access import ModelAccess
from ..widgets.dialogs import ask

Answer = Literal["download", "folder", "without"]


def choose_model_folder(parent: QWidget, model: ModelAccess) -> bool:
    """False if the dialog was cancelled."""
    title = tr("Choose the folder with model.safetensors")
    folder = QFileDialog.getExistingDirectory(parent, title, str(model.folder or ""))
    if folder:
        model.folder = Path(folder)
    return bool(folder)


def ask_for_model(parent: QWidget, model: ModelAccess, can_do_without: bool = False) -> Answer | None:
    """Let `model` know the answer, and return it. None if the user gave none."""
    question = tr(
        "Finding wrong classes and similar images needs the model {model}. It is a download of {size} MB from Hugging Face, needed once.",
        model=MODEL_NAME,
        size=round(MODEL_BYTES / 1e6),
    )
    assurance = tr("It runs on this computer. No image is sent anywhere.")
    answers: dict[Answer, str] = {"download": tr("Download it"), "folder": tr("Choose its folder…")}
    if can_do_without:
        answers["without"] = tr("Search without it")
    answer = ask(parent, f"{question}\n\n{assurance}", answers, tr("Cancel"))
    if answer == "download":
        model.allow_download()
    if answer == "folder" and not choose_model_folder(parent, model):
        return None
    return answer
