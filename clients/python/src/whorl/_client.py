"""A method for each RPC. Keywords are the request's fields, which whorl.v1 documents."""

import copy
import dataclasses
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from . import v1
from ._caller import Caller, batches
from ._channel import FilePath, open_channel
from ._samples import Array, Samples, sweep, to_code, to_samples

Mode = Literal["new", "add", "replace", "replace_fingers"]

_DEFAULT_ADDRESS = "127.0.0.1:50051"
_MODES = {
    "new": v1.ENROLL_MODE_UNSPECIFIED,
    "add": v1.ENROLL_MODE_ADD,
    "replace": v1.ENROLL_MODE_REPLACE,
    "replace_fingers": v1.ENROLL_MODE_REPLACE_FINGERS,
}


class Client:
    """A connection to a Whorl server, which threads may share. It connects at the first call.

    `address` is HOST:PORT or unix:PATH. TLS is used beyond loopback, and on loopback with any
    certificate, unless `tls` says otherwise. A token is never sent in clear beyond loopback.

    A call takes at most `timeout` seconds in all. While the server is busy or away, it is tried
    again for `retry` seconds; a write still takes effect once. A failure raises a whorl.Error.
    """

    def __init__(
        self,
        address: str = _DEFAULT_ADDRESS,
        *,
        gallery: str = "",
        token: str = "",
        tls: bool | None = None,
        ca_file: FilePath | None = None,
        cert_file: FilePath | None = None,
        key_file: FilePath | None = None,
        timeout: float = 60,
        retry: float = 10,
    ) -> None:
        self._gallery = gallery
        self._call = Caller(timeout, retry, token.strip())
        self._channel = open_channel(
            address,
            tls=tls,
            ca_file=ca_file,
            cert_file=cert_file,
            key_file=key_file,
            carries_token=bool(self._call.token),
        )
        self._stub = v1.WhorlServiceStub(self._channel)

    @classmethod
    def from_env(cls, **options: Any) -> Self:
        """Takes what `options` leave out from the variables of the `whorl` command."""
        variables = {name: value for name, value in os.environ.items() if value}
        if "token" not in options and (token_file := variables.get("WHORL_TOKEN_FILE")):
            options["token"] = Path(token_file).read_text(encoding="utf-8-sig")
        settings: dict[str, Any] = {
            "address": variables.get("WHORL_SERVER", _DEFAULT_ADDRESS),
            "gallery": variables.get("WHORL_GALLERY", ""),
            "token": variables.get("WHORL_TOKEN", ""),
            "ca_file": variables.get("WHORL_CA_FILE"),
            "cert_file": variables.get("WHORL_CERT_FILE"),
            "key_file": variables.get("WHORL_CERT_KEY_FILE"),
        }
        return cls(**settings | options)

    def using(
        self,
        *,
        gallery: str | None = None,
        timeout: float | None = None,
        retry: float | None = None,
    ) -> Self:
        """A client with other settings on the same connection. Closing either closes both."""
        other = copy.copy(self)
        other._gallery = self._gallery if gallery is None else gallery
        other._call = dataclasses.replace(
            self._call,
            timeout=self._call.timeout if timeout is None else timeout,
            retry=self._call.retry if retry is None else retry,
        )
        return other

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def enroll(
        self,
        subject_id: str,
        samples: Samples,
        *,
        mode: Mode = "new",
        attributes: Mapping[str, str] | None = None,
        check_duplicates: bool = False,
        override_reason: str = "",
        dry_run: bool = False,
        subject_id_field: str = "",
        expected_revision: int | None = None,
        request_id: str = "",
    ) -> v1.EnrollResponse:
        """Stores a subject's samples. An empty id gets a generated one."""
        if mode not in _MODES:
            raise ValueError(f"mode is one of {', '.join(_MODES)}, not {mode!r}")
        request = v1.EnrollRequest(
            subject_id=subject_id,
            samples=to_samples(samples),
            mode=_MODES[mode],
            gallery=self._gallery,
            attributes=attributes,
            check_duplicates=check_duplicates,
            override_reason=override_reason,
            dry_run=dry_run,
            subject_id_field=subject_id_field,
            expected_revision=expected_revision,
            request_id=request_id or _new_request_id(),
        )
        return self._call(self._stub.Enroll, request)

    def enroll_many(
        self, entries: Iterable[tuple[str, Samples] | v1.EnrollRequest]
    ) -> list[v1.EnrollResult]:
        """Enrols any number of (id, samples) or whole requests, a batch at a time.

        An entry that the server refuses raises nothing: its result has an `error`.
        """
        results: list[v1.EnrollResult] = []
        for batch in batches(map(self._to_request, entries)):
            request = v1.BatchEnrollRequest(requests=batch)
            results += self._call(self._stub.BatchEnroll, request).results
        return results

    def _to_request(self, entry: tuple[str, Samples] | v1.EnrollRequest) -> v1.EnrollRequest:
        if not isinstance(entry, v1.EnrollRequest):
            subject_id, samples = entry
            entry = v1.EnrollRequest(subject_id=subject_id, samples=to_samples(samples))
        request = v1.EnrollRequest(gallery=self._gallery, request_id=_new_request_id())
        request.MergeFrom(entry)
        return request

    def identify(
        self,
        samples: Samples = (),
        *,
        subject_id: str = "",
        galleries: Iterable[str] = (),
        max_candidates: int = 10,
        false_alarm_rate: float | None = None,
        max_rotation_degrees: float | None = None,
        effort: float | None = None,
        exhaustive: bool = False,
        across_positions: bool = False,
        explain: bool = False,
        include_attributes: bool = False,
        allow_partial: bool = False,
        allow_stale: bool = False,
    ) -> v1.IdentifyResponse:
        """Searches this client's gallery, or `galleries`, with samples or with one of its subjects.

        The candidates are the closest, matches or not: check each one's `is_match`. With
        `allow_partial` or `allow_stale`, check `missing_shards` and `is_stale` too.
        """
        request = v1.IdentifyRequest(
            samples=to_samples(samples),
            subject_id=subject_id,
            subject_gallery=(self._gallery or "default") if subject_id else "",
            galleries=_names(galleries) or _names(self._gallery),
            max_candidates=max_candidates,
            false_alarm_rate=false_alarm_rate,
            max_rotation_degrees=max_rotation_degrees,
            effort=effort,
            exhaustive=exhaustive,
            across_positions=across_positions,
            explain=explain,
            include_attributes=include_attributes,
            allow_partial=allow_partial,
            allow_stale=allow_stale,
        )
        return self._call(self._stub.Identify, request)

    def verify(
        self,
        subject_id: str,
        samples: Samples,
        *,
        false_match_rate: float | None = None,
        max_rotation_degrees: float | None = None,
        across_positions: bool = False,
        explain: bool = False,
    ) -> v1.VerifyResponse:
        """Compares prints with one subject's."""
        request = v1.VerifyRequest(
            subject_id=subject_id,
            samples=to_samples(samples),
            gallery=self._gallery,
            false_match_rate=false_match_rate,
            max_rotation_degrees=max_rotation_degrees,
            across_positions=across_positions,
            explain=explain,
        )
        return self._call(self._stub.Verify, request)

    def verify_sweep(
        self,
        subject_id: str,
        swipe: v1.Sample | Array,
        *,
        false_match_rate: float | None = None,
        max_rotation_degrees: float | None = None,
        include_path: bool = False,
    ) -> v1.SweepVerifyResponse:
        """Compares a whorl.sweep(), or the array for one, with one subject's sweeps and images."""
        sample = swipe if isinstance(swipe, v1.Sample) else sweep(swipe)
        request = v1.SweepVerifyRequest(
            subject_id=subject_id,
            sweep=sample.sweep,
            position=sample.position,
            gallery=self._gallery,
            false_match_rate=false_match_rate,
            max_rotation_degrees=max_rotation_degrees,
            include_path=include_path,
        )
        return self._call(self._stub.SweepVerify, request)

    def compare(
        self,
        probe: Samples,
        reference: Samples,
        *,
        false_match_rate: float | None = None,
        max_rotation_degrees: float | None = None,
        across_positions: bool = False,
        explain: bool = False,
    ) -> v1.CompareResponse:
        """Compares two people's samples, and stores neither."""
        request = v1.CompareRequest(
            probe=to_samples(probe),
            reference=to_samples(reference),
            false_match_rate=false_match_rate,
            max_rotation_degrees=max_rotation_degrees,
            across_positions=across_positions,
            explain=explain,
        )
        return self._call(self._stub.Compare, request)

    def get_subject(self, subject_id: str, *, include_samples: bool = False) -> v1.Subject:
        request = v1.GetSubjectRequest(
            subject_id=subject_id, gallery=self._gallery, include_samples=include_samples
        )
        return self._call(self._stub.GetSubject, request).subject

    def list_subjects(self) -> Iterator[v1.Subject]:
        """Every subject, without samples, in the order of enrolment."""
        request = v1.ListSubjectsRequest(gallery=self._gallery, page_size=1000)
        for page in self._call.pages(self._stub.ListSubjects, request):
            yield from page.subjects

    def update_subject(
        self,
        subject_id: str,
        *,
        set_attributes: Mapping[str, str] | None = None,
        remove_attributes: Iterable[str] = (),
        remove_position: int | None = None,
        remove_finger_index: int | None = None,
        expected_revision: int | None = None,
        request_id: str = "",
    ) -> v1.Subject:
        """Changes attributes, or removes a finger by its position or by its place in `fingers`."""
        if remove_position is not None and remove_finger_index is not None:
            raise ValueError("give remove_position or remove_finger_index, not both")
        request = v1.UpdateSubjectRequest(
            subject_id=subject_id,
            gallery=self._gallery,
            set_attributes=set_attributes,
            remove_attributes=_names(remove_attributes),
            expected_revision=expected_revision,
            request_id=request_id or _new_request_id(),
        )
        if remove_position is not None:
            request.remove_position = to_code(remove_position)
        if remove_finger_index is not None:
            request.remove_finger_index = remove_finger_index
        return self._call(self._stub.UpdateSubject, request).subject

    def delete_subject(
        self, subject_id: str, *, expected_revision: int | None = None, request_id: str = ""
    ) -> None:
        request = v1.DeleteSubjectRequest(
            subject_id=subject_id,
            gallery=self._gallery,
            expected_revision=expected_revision,
            request_id=request_id or _new_request_id(),
        )
        self._call(self._stub.DeleteSubject, request)

    def find_duplicates(
        self,
        *,
        false_alarm_rate: float | None = None,
        across_positions: bool = False,
        page_token: str = "",
    ) -> Iterator[v1.FindDuplicatesResponse]:
        """Pages of people who seem enrolled twice. A page's `next_page_token` resumes after it."""
        request = v1.FindDuplicatesRequest(
            gallery=self._gallery,
            false_alarm_rate=false_alarm_rate,
            across_positions=across_positions,
            page_token=page_token,
        )
        return self._call.pages(self._stub.FindDuplicates, request)

    def mark_different(
        self, subject_id: str, other_subject_id: str, *, reason: str = "", withdraw: bool = False
    ) -> None:
        """Records that two subjects are different people, or takes that back."""
        request = v1.MarkDifferentRequest(
            subject_id=subject_id,
            other_subject_id=other_subject_id,
            gallery=self._gallery,
            reason=reason,
            withdraw=withdraw,
            request_id=_new_request_id(),
        )
        self._call(self._stub.MarkDifferent, request)

    def create_gallery(
        self,
        name: str,
        *,
        require_duplicate_check: bool | None = None,
        false_alarm_rate: float | None = None,
    ) -> v1.Gallery:
        settings = v1.GallerySettings(
            require_duplicate_check=require_duplicate_check, false_alarm_rate=false_alarm_rate
        )
        request = v1.CreateGalleryRequest(gallery=name, settings=settings)
        return self._call(self._stub.CreateGallery, request).gallery

    def update_gallery(
        self,
        name: str,
        *,
        require_duplicate_check: bool | None = None,
        false_alarm_rate: float | None = None,
    ) -> v1.Gallery:
        """Changes the settings that are given."""
        settings = v1.GallerySettings(
            require_duplicate_check=require_duplicate_check, false_alarm_rate=false_alarm_rate
        )
        request = v1.UpdateGalleryRequest(gallery=name, settings=settings)
        return self._call(self._stub.UpdateGallery, request).gallery

    def delete_gallery(self, name: str) -> bool:
        """Removes an empty gallery, and says whether it was there."""
        return self._call(self._stub.DeleteGallery, v1.DeleteGalleryRequest(gallery=name)).existed

    def list_galleries(self) -> v1.ListGalleriesResponse:
        return self._call(self._stub.ListGalleries, v1.ListGalleriesRequest())

    def stats(self) -> v1.GetStatsResponse:
        return self._call(self._stub.GetStats, v1.GetStatsRequest())

    def backup(self) -> v1.BackupResponse:
        return self._call(self._stub.Backup, v1.BackupRequest())

    def purge(self) -> v1.PurgeResponse:
        """Returns when the server's files hold nothing that was deleted."""
        return self._call(self._stub.Purge, v1.PurgeRequest())

    def export_subjects(self) -> Iterator[v1.Subject]:
        """Every subject, with all that import_subjects needs."""
        request = v1.ExportSubjectsRequest(gallery=self._gallery)
        for page in self._call.pages(self._stub.ExportSubjects, request):
            yield from page.subjects

    def import_subjects(self, subjects: Iterable[v1.Subject]) -> list[v1.EnrollResult]:
        """Stores exported subjects, each in the gallery that it names. See enroll_many."""
        results: list[v1.EnrollResult] = []
        for batch in batches(subjects):
            request = v1.ImportSubjectsRequest(subjects=batch)
            results += self._call(self._stub.ImportSubjects, request).results
        return results


def _new_request_id() -> str:
    return secrets.token_hex(16)


def _names(names: Iterable[str]) -> list[str]:
    """A string is one name or none, and not a name for each letter."""
    if isinstance(names, str):
        return [names] if names else []
    return list(names)
